// Queues that come and go, in the calling thread. Times are CPU times.
import { createSchedulerSync } from "fairlot";
import { median } from "./timing.js";

const ROUNDS = 7;
const SLOTS = 8;

/** The median over the rounds, for one of `count` calls. */
function microsecondsOf(count, call) {
  const times = Array.from({ length: ROUNDS }, (_, round) => {
    const start = process.cpuUsage();
    for (let i = 0; i < count; i++) call(round * count + i);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / count;
  });
  return median(times);
}

function open(queues) {
  const scheduler = createSchedulerSync({ queues, clock: () => 0 });
  scheduler.addAgent({ id: "pool", resources: { gpus: SLOTS } });
  return scheduler;
}

/** Adds a queue to 5,000, in either way. Guarantees are worked out in the next decision, so it is timed with that too. */
function addOneQueue(scale) {
  const queues = Object.fromEntries(Array.from({ length: 5000 * scale }, (_, i) => [`q${i}`, { weight: 1 + (i % 4) }]));
  const timeOf = (count, add, decides) => {
    const scheduler = open(queues);
    const time = microsecondsOf(count, (i) => {
      add(scheduler, `new${i}`);
      if (decides) scheduler.schedule();
    });
    scheduler.close();
    return time / 1000;
  };
  const configure = (scheduler, name) => scheduler.configure({ queues: { ...queues, [name]: { weight: 2 } } });
  const setQueue = (scheduler, name) => scheduler.setQueue(name, { weight: 2 });
  const [whole, one] = [timeOf(2, configure, false), timeOf(100, setQueue, false)];
  return {
    ...{ "configure ms": whole, "setQueue ms": one, ratio: whole / one },
    "configure, schedule ms": timeOf(2, configure, true),
    "setQueue, schedule ms": timeOf(20, setQueue, true),
  };
}

/** One tenant finishes, a new one joins those who wait, and `schedule` starts the next. The baseline has one leaf for all. */
function turnOver(scale) {
  const timeOf = (tenants, queueOf) => {
    const scheduler = open({ paid: { template: {} }, one: {} });
    let submitted = 0;
    const submit = () =>
      scheduler.submit({ id: `${submitted}`, queue: queueOf(submitted++), asks: [{ resources: "gpus:1" }] });
    while (submitted < tenants * scale + SLOTS) submit();
    const running = scheduler.schedule().placed;
    const time = microsecondsOf(10_000, (i) => {
      scheduler.finish(running.shift().applicationId);
      // Their number changes before each decision.
      if (i % 2 === 1) for (let j = 0; j < 2; j++) submit();
      running.push(...scheduler.schedule().placed);
    });
    scheduler.close();
    return time;
  };
  const ownLeaf = (i) => ["paid", `tenant${i}.com`];
  return {
    "one leaf µs": timeOf(1000, () => "one"),
    "1,000 tenants µs": timeOf(1000, ownLeaf),
    "100,000 tenants µs": timeOf(100_000, ownLeaf),
  };
}

export const queueEditBenchmarks = { "set-queue": addOneQueue };
export const tenantBenchmarks = { tenants: turnOver };
