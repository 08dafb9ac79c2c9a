import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openDispatcher } from "../../dist/dispatcher/create.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { KernelInstance } from "../../dist/engine/kernel/instance.js";
import { RUNS_FACTOR, checkProperty } from "../support/random/property.js";
import { expectNothingHeld, settle, watch } from "./support.js";

const checkedKernel = new WebAssembly.Module(readFileSync(new URL("../../build/kernel.wasm", import.meta.url)));

const AGENTS = { small: { cpus: 2, gpus: 1 }, large: { cpus: 4, gpus: 2 }, last: { cpus: 40, gpus: 8 } };
const REFUSALS = ["CLOSED", "NEVER_FITS_AGENT", "NEVER_FITS_QUEUE", "UNKNOWN_QUEUE", "QUEUE_STOPPED"];
const queuesWith = (c) => ({
  a: { weight: 6 },
  b: { weight: 4, order: "fair" },
  made: { template: {} },
  ...(c && { c }),
});

const agentId = fc.constantFrom("small", "large");
const move = (weight, name, fields) => ({ weight, arbitrary: fc.record({ name: fc.constant(name), ...fields }) });
const script = fc.record({
  graceSeconds: fc.constantFrom(0, 1),
  moves: fc.array(
    fc.oneof(
      move(60, "send", {
        request: fc.record({
          queue: fc.constantFrom("a", "b", "c", "c", ["made", "x.com"], ["made", "y.com"]),
          user: fc.constantFrom("ada", "bob"),
          priority: fc.nat(1),
          resources: fc.constantFrom("cpus:1", "cpus:1", "cpus:1;gpus:1", "cpus:3", "cpus:5"),
          waitForever: fc.boolean(),
        }),
        signal: fc.nat(5),
        manner: fc.constantFrom("acquire", "holds", "yields", "returns", "throws", "aborts"),
      }),
      move(6, "flood", { queue: fc.constantFrom("a", "b", "c") }),
      move(15, "end", { index: fc.nat(), fails: fc.boolean() }),
      move(8, "abort", { signal: fc.nat(3) }),
      move(25, "tick", { microtasks: fc.integer({ min: 1, max: 6 }) }),
      move(10, "rest", { ms: fc.constantFrom(0, 600, 70_000) }),
      ...["addAgent", "removeAgent", "deactivateAgent", "activateAgent"].map((call) =>
        move(call === "addAgent" ? 6 : 2, "agent", { call: fc.constant(call), agentId }),
      ),
      move(4, "configure", { c: fc.constantFrom(undefined, {}, { stopped: true }, { maximum: { cpus: 2 } }) }),
      move(3, "setQueue", { c: fc.constantFrom(undefined, { weight: 3 }, { stopped: true }) }),
      move(1, "close"),
    ),
    { maxLength: 80, size: "max" },
  ),
});

/** The users of one dispatcher, with their own books of what they hold. */
class World {
  nowMs = 0;
  isClosed = false;
  controllers = [0, 1, 2, 3].map(() => new AbortController());
  signals = this.controllers.map(({ signal }) => signal);
  outcomes = [];
  holders = new Set();
  faults = [];
  lastStarted = new Map();

  constructor(graceSeconds, seen) {
    this.seen = seen;
    this.dispatcher = openDispatcher(new DirectChannel(new KernelInstance(checkedKernel)), {
      agents: [{ id: "large", resources: AGENTS.large }],
      queues: queuesWith({}),
      preemption: { graceSeconds },
      clock: () => this.nowMs,
    });
  }

  send({ request, signal: index, manner }) {
    const serial = this.outcomes.length;
    const signal = this.controllers[index]?.signal;
    const start = (lease) => this.#start(lease, { ...request, waitForever: undefined }, serial);
    const work = (lease) => {
      if (signal?.aborted) this.faults.push(`request ${serial} started after it was aborted`);
      const holder = start(lease);
      if (manner === "yields") whenAborted(lease.signal, () => (this.seen.add(lease.signal.reason.code), holder.end()));
      if (manner === "holds" || manner === "yields") return holder.ended;
      if (manner === "aborts") this.abort({ signal: serial % 4 });
      holder.end();
      if (manner === "throws") throw "failed";
    };
    const hold = (lease) => start(lease).ended.finally(lease.release);
    const { run, acquire } = this.dispatcher;
    const promise =
      manner === "acquire" ? acquire({ ...request, signal }).then(hold) : run({ ...request, signal }, work);
    this.outcomes.push(watch(promise));
  }

  /** It takes more than the queue's guarantee, which others may then claim. */
  flood({ queue }) {
    const request = { queue, user: "eve", resources: "cpus:1" };
    for (let i = 0; i < 4; i++) this.send({ request, manner: "yields" });
  }

  #start(lease, request, serial) {
    const holder = { lease };
    holder.ended = new Promise((resolve, reject) => {
      holder.end = (fails) => (this.holders.delete(holder), fails ? reject("failed") : resolve());
    });
    this.holders.add(holder);
    const beside = [...this.holders].map((each) => each.lease).filter((each) => each.agentId === lease.agentId);
    const cpus = beside.reduce((sum, { resources }) => sum + resources.get("cpus"), 0);
    const gpus = beside.flatMap(({ gpuIndices }) => gpuIndices);
    if (cpus > AGENTS[lease.agentId].cpus || new Set(gpus).size < gpus.length)
      this.faults.push(`request ${serial} overfills its agent`);
    const key = JSON.stringify(request);
    if (this.lastStarted.get(key) > serial) this.faults.push(`request ${serial} was overtaken by an equal one`);
    this.lastStarted.set(key, serial);
    return holder;
  }

  end({ index, fails }) {
    [...this.holders][index % this.holders.size]?.end(fails);
  }

  abort({ signal }) {
    const controller = this.controllers[signal];
    this.signals.push((this.controllers[signal] = new AbortController()).signal);
    controller.abort("cancelled");
  }

  async tick({ microtasks }) {
    for (let i = 0; i < microtasks; i++) await undefined;
  }

  async rest({ ms }) {
    this.nowMs += ms;
    await settle();
  }

  agent({ call, agentId: id }) {
    this.#call(call, call === "addAgent" ? { id, resources: AGENTS[id] } : id);
  }

  configure({ c }) {
    this.#call("configure", { queues: queuesWith(c) });
  }

  setQueue({ c }) {
    if (c) this.#call("setQueue", "c", c);
    else this.#call("removeQueue", "c");
  }

  #call(name, ...parameters) {
    this.dispatcher.scheduler[name](...parameters).catch((error) => {
      if (!["CLOSED", "DUPLICATE_ID", "UNKNOWN_AGENT", "UNKNOWN_QUEUE", "QUEUE_BUSY"].includes(error.code))
        this.faults.push(error);
    });
  }

  close() {
    this.isClosed = true;
    void this.dispatcher.close();
  }

  /** With room for the largest request and no maximum, all that still wait must start. */
  async drain() {
    this.agent({ call: "addAgent", agentId: "last" });
    this.configure({ c: {} });
    let waiting;
    do {
      waiting = this.dispatcher.waiting;
      for (const holder of this.holders) holder.end();
      await settle();
      // It takes a step that may have been put off, so that nothing is left to chance.
      if (!this.isClosed) await this.dispatcher.explain({ resources: "cpus:1" });
      await this.tick({ microtasks: 10 });
    } while (this.dispatcher.running > 0 || this.dispatcher.waiting < waiting);
  }
}

function whenAborted(signal, react) {
  if (signal.aborted) react();
  else signal.addEventListener("abort", react);
}

test("whatever is cancelled, preempted, failed or closed, no agent is overfilled, every promise settles and nothing stays held", async () => {
  const seen = new Set();
  await checkProperty(200, script, async ({ graceSeconds, moves }) => {
    const world = new World(graceSeconds, seen);
    for (const each of moves) {
      const pause = world[each.name](each);
      if (pause) await pause;
    }
    await world.drain();

    expect(world.faults).toEqual([]);
    expect(world.outcomes.filter(({ state }) => state === "waiting")).toEqual([]);
    const reasons = world.outcomes
      .filter(({ state }) => state === "rejected")
      .map(({ reason }) => reason.code ?? reason);
    expect(reasons.filter((reason) => ![...REFUSALS, "cancelled", "failed"].includes(reason))).toEqual([]);
    expect(world.signals.flatMap((signal) => getEventListeners(signal, "abort"))).toEqual([]);
    expect(world.dispatcher).toMatchObject({ waiting: 0, running: 0 });
    if (!world.isClosed) await expectNothingHeld(world.dispatcher);
    world.close();
    for (const reason of reasons) seen.add(reason);
  });
  if (RUNS_FACTOR >= 1) expect([...seen]).toEqual(expect.arrayContaining([...REFUSALS, "PREEMPTED", "AGENT_REMOVED"]));
});
