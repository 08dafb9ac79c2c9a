// Empty work through a dispatcher with 1,000 tenants, beside p-queue, which has one line for all.
import { createDispatcher } from "fairlot";
import PQueue from "p-queue";
import { inLanes, median } from "./timing.js";

const TENANTS = 1000;
const REQUESTS = 100_000;
/** Each tenant has this many requests out at a time. */
const DEPTH = 2;
const WAVES = 10;
const RUNS = 3;
const NAMES = Array.from({ length: TENANTS }, (_, index) => `tenant-${index}`);

const work = async () => {};

const atOnce = (count, run) => Promise.all(Array.from({ length: count }, (_, index) => run(NAMES[index % TENANTS])));

const LOADS = {
  /** A tenth are made at once, when the last tenth has ended. */
  async waves(count, run) {
    for (let wave = 0; wave < WAVES; wave++) await atOnce(count / WAVES, run);
  },
  /** Each is made when another has ended. */
  steady: (count, run) => inLanes(DEPTH * TENANTS, count, (index) => run(NAMES[index % TENANTS])),
};

/** The tenants' queues, and how a request names one. */
const TENANCIES = {
  dispatch: { queues: Object.fromEntries(NAMES.map((name) => [name, {}])), queueOf: (tenant) => tenant },
  "dispatch-template": { queues: { tenants: { template: {} } }, queueOf: (tenant) => ["tenants", tenant] },
};

const CONTENDERS = {
  async dispatcher(concurrency, { queues, queueOf }) {
    const dispatcher = await createDispatcher({ agents: [{ id: "pool", resources: `cpus:${concurrency}` }], queues });
    const run = (tenant) => dispatcher.run({ queue: queueOf(tenant), resources: "cpus:1" }, work);
    return { run, close: dispatcher.close };
  },
  pQueue(concurrency) {
    const queue = new PQueue({ concurrency });
    return { run: () => queue.add(work), close() {} };
  },
};

/** Requests for each second of CPU time. The two take turns, so that a busy machine slows both. */
async function compare(tenancy, load, concurrency, scale) {
  const count = Math.round(REQUESTS * scale);
  const rates = { dispatcher: [], pQueue: [] };
  for (let run = 0; run < RUNS; run++) {
    for (const [name, create] of Object.entries(CONTENDERS)) {
      const contender = await create(concurrency, tenancy);
      const before = process.cpuUsage();
      await load(count, contender.run);
      const { user, system } = process.cpuUsage(before);
      rates[name].push((1e6 * count) / (user + system));
      await contender.close();
    }
  }
  const [ours, theirs] = [median(rates.dispatcher), median(rates.pQueue)];
  return { "dispatcher /s": ours, "p-queue /s": theirs, "of p-queue": ours / theirs };
}

export const dispatcherBenchmarks = Object.fromEntries(
  Object.entries(TENANCIES).flatMap(([prefix, tenancy]) => [
    ...Object.entries(LOADS).flatMap(([name, load]) =>
      [1, 8, 64].map((slots) => [`${prefix}-${name}-${slots}`, (scale) => compare(tenancy, load, slots, scale)]),
    ),
    // Half as many, since p-queue's time grows with the square of so long a line.
    [`${prefix}-backlog-8`, (scale) => compare(tenancy, atOnce, 8, scale / 2)],
  ]),
);
