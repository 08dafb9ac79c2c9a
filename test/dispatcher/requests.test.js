import { AsyncLocalStorage } from "node:async_hooks";
import { getEventListeners, once } from "node:events";
import { Resources, createDispatcher } from "fairlot";
import { describe, expect, test } from "vitest";
import { openDispatcher } from "../../dist/dispatcher/create.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { node } from "../cli/run.js";
import { CPU, expectNothingHeld, setUp, settle, watch, withCode } from "./support.js";

const never = () => expect.unreachable("the work ran");

describe("run and acquire", () => {
  test("work gets its room, and its outcome is the call's", async () => {
    const { dispatcher } = await setUp("cpus:4;gpus:2");
    const { run } = dispatcher;
    const seen = await run({ resources: "cpus:1;gpus:2" }, async (lease) => lease);
    expect(seen).toMatchObject({ agentId: "pool", gpuIndices: [0, 1], resources: Resources.parse("cpus:1;gpus:2") });
    await expect(run(CPU, () => JSON.parse("{"))).rejects.toThrow(SyntaxError);
    await expect(run(CPU, () => Promise.reject("no"))).rejects.toBe("no");
    await expectNothingHeld(dispatcher);
  });

  test.each(["release", Symbol.dispose, Symbol.asyncDispose])("%s frees a lease once", async (method) => {
    const { dispatcher } = await setUp("cpus:1");
    const first = await dispatcher.acquire(CPU);
    const later = [watch(dispatcher.acquire(CPU)), watch(dispatcher.acquire(CPU))];
    for (let i = 0; i < 2; i++) await Promise.all([first[method](), settle()]);
    expect(later.map(({ state }) => state)).toEqual(["granted", "waiting"]);
    expect(dispatcher).toMatchObject({ waiting: 1, running: 1 });
  });

  test("work runs in its caller's async context", async () => {
    const { dispatcher } = await setUp("cpus:1");
    const store = new AsyncLocalStorage();
    const runs = [1, 2, 3].map((n) => store.run(n, () => dispatcher.run(CPU, () => store.getStore())));
    expect(await Promise.all(runs)).toEqual([1, 2, 3]);
  });

  test("the fields of an ask hold for each request", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:4");
    await scheduler.addAgent({ id: "far", resources: "cpus:64;gpus:1", attributes: { zone: "b" } });
    const agentsOf = (request) => Promise.all([1, 2, 3].map(() => dispatcher.run(request, ({ agentId }) => agentId)));
    const prefer = { agents: { far: 1 } };
    const constraints = [[{ attribute: "zone", equals: "b" }]];
    expect(await agentsOf(CPU)).toEqual(["pool", "pool", "pool"]);
    for (const fields of [{ prefer }, { prefer, relaxLocality: false }, { constraints }, { gpuShare: 0.25 }]) {
      expect(await agentsOf({ ...CPU, ...fields })).toEqual(["far", "far", "far"]);
    }
  });

  test("an endless stream of quick work lets timers fire", async () => {
    const { dispatcher } = await setUp("cpus:1");
    let hasFired = false;
    setTimeout(() => (hasFired = true));
    while (!hasFired) await dispatcher.run(CPU, () => {});
    await expectNothingHeld(dispatcher);
  });

  test.each([
    [undefined, "INVALID_ARGUMENT", []],
    [{}, "INVALID_RESOURCES", ["resources"]],
    [{ resources: { cpus: 1, mem: undefined } }, "INVALID_RESOURCES", ["resources", "mem"]],
    [{ resources: '{"cpus":1}' }, "INVALID_RESOURCES", ["resources"]],
    [{ resources: "cpus:3" }, "INVALID_RESOURCES", ["resources"]],
    [{ ...CPU, count: 2 }, "INVALID_ARGUMENT", ["count"]],
    [{ ...CPU, queue: "other" }, "UNKNOWN_QUEUE", ["queue"]],
    [{ ...CPU, user: 7 }, "INVALID_ARGUMENT", ["user"]],
    [{ ...CPU, priority: "1" }, "INVALID_ARGUMENT", ["priority"]],
    [{ ...CPU, signal: null }, "INVALID_ARGUMENT", ["signal"]],
    [{ ...CPU, waitForever: 1 }, "INVALID_ARGUMENT", ["waitForever"]],
  ])("%j is refused, and changes nothing", async (request, code, path) => {
    const { dispatcher } = await setUp("cpus:4", { maximumAllocation: "cpus:2" });
    await dispatcher.run({ resources: { cpus: 1 } }, () => {});
    await expect(dispatcher.run(request, never)).rejects.toEqual(withCode(code, { path }));
    await expect(dispatcher.acquire(request)).rejects.toEqual(withCode(code, { path }));
    await expectNothingHeld(dispatcher);
  });

  test("so are bad work and bad options", async () => {
    const { dispatcher } = await setUp("cpus:1");
    await expect(dispatcher.run(CPU)).rejects.toThrow("work must be a function");
    await expect(createDispatcher({ agents: [{ id: "a", resources: "cpus" }] })).rejects.toEqual(
      withCode("INVALID_RESOURCES", { path: ["agents", 0, "resources"] }),
    );
    await expect(createDispatcher({ agent: [] })).rejects.toEqual(withCode("INVALID_ARGUMENT", { path: ["agent"] }));
  });
});

describe("a request's signal", () => {
  test("rejects it with its reason, before the call or while it waits", async () => {
    const { dispatcher } = await setUp("cpus:1");
    await expect(dispatcher.run({ ...CPU, signal: AbortSignal.abort("early") }, never)).rejects.toBe("early");
    const held = await dispatcher.acquire(CPU);
    const controller = new AbortController();
    const runs = [undefined, controller.signal, undefined].map((signal) =>
      dispatcher.run({ ...CPU, signal }, () => "ran"),
    );
    await settle();
    controller.abort("late");
    await expect(runs[1]).rejects.toBe("late");
    held.release();
    expect([await runs[0], await runs[2]]).toEqual(["ran", "ran"]);
    await expectNothingHeld(dispatcher);
  });

  test("keeps work from starting that was granted a moment before", async () => {
    const { dispatcher } = await setUp("cpus:2");
    const controller = new AbortController();
    void dispatcher.run(CPU, () => controller.abort("just now"));
    await expect(dispatcher.run({ ...CPU, signal: controller.signal }, never)).rejects.toBe("just now");
    await expectNothingHeld(dispatcher);
  });

  test("aborts the lease's, which keeps its room", async () => {
    const { dispatcher } = await setUp("cpus:2");
    const controller = new AbortController();
    const request = { ...CPU, signal: controller.signal };
    const [readEarly, readLate] = [await dispatcher.acquire(request), await dispatcher.acquire(request)];
    expect(readEarly.signal.aborted).toBe(false);
    const next = watch(dispatcher.acquire(CPU));
    controller.abort("stop");
    await settle();
    expect([readEarly.signal.reason, readLate.signal.reason, next.state]).toEqual(["stop", "stop", "waiting"]);
  });

  test("has one listener however many share it, and none afterwards", async () => {
    const { dispatcher } = await setUp("cpus:20");
    const { signal } = new AbortController();
    const listeners = () => getEventListeners(signal, "abort").length;
    const runs = Array.from({ length: 100 }, () =>
      dispatcher.run({ ...CPU, signal }, (lease) => lease.signal && listeners()),
    );
    expect(new Set(await Promise.all(runs))).toEqual(new Set([1]));
    expect(listeners()).toBe(0);
  });
});

describe("a request that can never fit", () => {
  const queues = {
    default: {},
    capped: { maximum: { cpus: 1 } },
    shy: { userLimitFactor: 0.5, accessiblePartitions: [] },
  };

  test.each([
    [
      { resources: "cpus:7" },
      "NEVER_FITS_AGENT",
      "the request can never fit: it needs cpus:7, and 1 agent has at most",
    ],
    [{ resources: "cpus:2", queue: "capped" }, "NEVER_FITS_QUEUE", 'the maximum of queue "root.capped" is cpus:1'],
    [{ resources: "cpus:4", queue: "shy" }, "NEVER_FITS_USER_LIMIT", "can never fit"],
    [{ ...CPU, constraints: [[{ attribute: "zone", exists: true }]] }, "NEVER_FITS_AGENT", "constraints"],
  ])("%j is rejected with the reason", async (request, code, words) => {
    const { dispatcher } = await setUp("cpus:6", { queues });
    for (let i = 0; i < 2; i++) {
      await expect(dispatcher.run(request, never)).rejects.toEqual(
        withCode(code, { message: expect.stringContaining(words) }),
      );
    }
    await expectNothingHeld(dispatcher);
  });

  test("waits with waitForever, and starts when the cluster grows", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1");
    const patient = dispatcher.run({ resources: "cpus:2", waitForever: true }, ({ agentId }) => agentId);
    await expect(dispatcher.run({ resources: "cpus:2" }, never)).rejects.toEqual(withCode("NEVER_FITS_AGENT"));
    await scheduler.addAgent({ id: "large", resources: "cpus:2" });
    expect(await patient).toBe("large");
  });

  test("is rejected when that becomes true later, but not while an agent is replaced or drained", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1");
    await scheduler.addAgent({ id: "large", resources: "cpus:2" });
    await dispatcher.acquire({ resources: "cpus:2" });
    const second = watch(dispatcher.acquire({ resources: "cpus:2" }));
    await scheduler.removeAgent("large");
    await scheduler.addAgent({ id: "new", resources: "cpus:2" });
    await settle();
    const third = watch(dispatcher.acquire({ resources: "cpus:2" }));
    await scheduler.deactivateAgent("new");
    await settle();
    expect([second.state, third.state]).toEqual(["granted", "waiting"]);
    await scheduler.removeAgent("new");
    await settle();
    expect(third.reason).toEqual(withCode("NEVER_FITS_AGENT"));
  });

  test("is not known as one until there are agents", async () => {
    const { dispatcher, scheduler } = await setUp("", { agents: [] });
    const [small, large] = [watch(dispatcher.acquire(CPU)), watch(dispatcher.acquire({ resources: "cpus:9" }))];
    await settle();
    expect([small.state, large.state, await dispatcher.explain(CPU)]).toEqual([
      "waiting",
      "waiting",
      [withCode("NO_AGENTS")],
    ]);
    await scheduler.addAgent({ id: "first", resources: "cpus:2" });
    await settle();
    expect([small.state, large.reason]).toEqual(["granted", withCode("NEVER_FITS_AGENT")]);
  });
});

test("explain says why equal requests wait", async () => {
  const { dispatcher } = await setUp("cpus:4", { queues: { default: { maximum: { cpus: 1 } } } });
  expect(await dispatcher.explain(CPU)).toEqual([]);
  for (let i = 0; i < 2; i++) watch(dispatcher.acquire(CPU));
  const message = 'queue "root.default" holds cpus:1 of its maximum of cpus:1, and the request needs cpus:1 more';
  expect(await dispatcher.explain(CPU)).toEqual([withCode("QUEUE_AT_MAXIMUM", { message })]);
});

describe("losing room", () => {
  test("preemption aborts a lease after the grace period, and its room is given on when it is released", async () => {
    const { dispatcher, clock } = await setUp("cpus:2", { queues: { a: {}, b: {} }, preemption: true });
    const leases = await Promise.all([1, 2].map(() => dispatcher.acquire({ ...CPU, queue: "a" })));
    const claimant = watch(dispatcher.acquire({ ...CPU, queue: "b" }));
    await settle();
    expect(leases.map(({ signal }) => signal.aborted)).toEqual([false, false]);
    clock.nowMs = 15_000;
    await once(leases[1].signal, "abort");
    await settle();
    expect([leases[0].signal.aborted, leases[1].signal.reason, claimant.state]).toEqual([
      false,
      withCode("PREEMPTED"),
      "waiting",
    ]);
    leases[1].release();
    await settle();
    expect(claimant.state).toBe("granted");
  });

  test("a removed agent aborts its leases, whose room is still taken if it comes back", async () => {
    const { dispatcher, scheduler } = await setUp("gpus:2");
    const GPU = { resources: "gpus:1" };
    const lease = await dispatcher.acquire(GPU);
    await scheduler.removeAgent("pool");
    expect(lease.signal.reason).toEqual(withCode("AGENT_REMOVED", { message: 'agent "pool" was removed' }));
    await scheduler.addAgent({ id: "pool", resources: "gpus:2" });
    const later = [watch(dispatcher.acquire(GPU)), watch(dispatcher.acquire(GPU))];
    await settle();
    expect([later[0].value.gpuIndices, later[1].state]).toEqual([[1], "waiting"]);
    lease.release();
    await settle();
    expect(later[1].value.gpuIndices).toEqual([0]);
  });

  test("a timer keeps the process alive only while someone waits", () => {
    const script = (graceSeconds, ending) => `
      import { createDispatcher } from "fairlot";
      const agents = [{ id: "pool", resources: "cpus:2" }];
      const { acquire } = await createDispatcher({ agents, queues: { a: {}, b: {} }, preemption: { graceSeconds: ${graceSeconds} } });
      for (const lease of await Promise.all([1, 2].map(() => acquire({ queue: "a", resources: "cpus:1" })))) lease.signal.onabort = lease.release;
      const controller = new AbortController();
      ${ending}
      console.log(await acquire({ queue: "b", resources: "cpus:1", signal: controller.signal }).then(() => "granted", String));`;
    const outcomeOf = (code) => node(["--input-type=module", "--eval", code]);
    expect(outcomeOf(script(0.05, ""))).toEqual({ status: 0, stdout: "granted\n", stderr: "" });
    const cancel = 'setTimeout(() => controller.abort("cancelled"));';
    expect(outcomeOf(script(1e7, cancel))).toEqual({ status: 0, stdout: "cancelled\n", stderr: "" });
  });
});

describe("the scheduler", () => {
  test.each(["submit", "ask", "finish", "release", "releaseMany", "adopt", "schedule", "heartbeat"])(
    "refuses %s",
    async (name) => {
      const { scheduler } = await setUp("cpus:1");
      await expect(scheduler[name](1)).rejects.toEqual(withCode("UNSUPPORTED"));
    },
  );

  test("lets a queue be stopped, drained and removed", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1", { queues: { a: {}, b: {} } });
    const request = { ...CPU, queue: "a" };
    const lease = await dispatcher.acquire(request);
    const accepted = dispatcher.run(request, () => "ran");
    await scheduler.configure({ queues: { a: { stopped: true }, b: {} } });
    await expect(dispatcher.acquire(request)).rejects.toEqual(withCode("QUEUE_STOPPED"));
    await expect(scheduler.configure({ queues: { b: {} } })).rejects.toEqual(withCode("QUEUE_BUSY"));
    lease.release();
    expect(await accepted).toBe("ran");
    await scheduler.configure({ queues: { b: {} } });
    await expect(dispatcher.acquire(request)).rejects.toEqual(withCode("UNKNOWN_QUEUE"));
  });

  test.each(["maxApplications", "maxActiveApplications"])("does not count past requests towards %s", async (option) => {
    const { dispatcher } = await setUp("cpus:1", { queues: { default: { [option]: 1 } } });
    for (const user of ["ada", "bob", "eve"]) expect(await dispatcher.run({ ...CPU, user }, () => user)).toBe(user);
  });

  test("forks into one that takes every call", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1");
    await dispatcher.acquire(CPU);
    const fork = await scheduler.fork();
    await expect(fork.release((await fork.containers())[0].id)).resolves.toBe(true);
    expect(await scheduler.containers()).toHaveLength(1);
  });

  test("restores agents and queues, without the requests of the past", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1", { queues: { a: {} } });
    await scheduler.addAgent({ id: "other", resources: "cpus:1" });
    for (let i = 0; i < 3; i++) watch(dispatcher.acquire(CPU));
    await settle();
    const restored = await setUp("cpus:2", { restore: await scheduler.snapshot() });
    await expectNothingHeld(restored.dispatcher);
    const leases = await Promise.all([1, 2, 3].map(() => restored.dispatcher.acquire({ ...CPU, queue: "a" })));
    expect(leases.map(({ agentId }) => agentId).sort()).toEqual(["other", "pool", "pool"]);
  });
});

describe("the end", () => {
  test.each([
    ["close", (dispatcher) => dispatcher.close()],
    ["the scheduler's close", ({ scheduler }) => scheduler.close()],
    ["disposal", (dispatcher) => dispatcher[Symbol.asyncDispose]()],
  ])("%s rejects those who wait, and lets work go on", async (_, close) => {
    const { dispatcher, scheduler } = await setUp("cpus:1");
    const lease = await dispatcher.acquire(CPU);
    const waiting = watch(dispatcher.run(CPU, never));
    await close(dispatcher);
    for (const call of [() => dispatcher.acquire(CPU), () => dispatcher.explain(CPU), scheduler.agents]) {
      await expect(call()).rejects.toEqual(withCode("CLOSED"));
    }
    expect([waiting.reason, lease.signal.aborted, dispatcher.running]).toEqual([withCode("CLOSED"), false, 1]);
    lease.release();
    expect(dispatcher).toMatchObject({ waiting: 0, running: 0 });
  });

  test("an engine that fails rejects everybody", async () => {
    const channel = new DirectChannel();
    const dispatcher = openDispatcher(channel, { agents: [{ id: "pool", resources: "cpus:1" }] });
    const lease = await dispatcher.acquire(CPU);
    const waiting = [dispatcher.acquire(CPU), dispatcher.run({ ...CPU, user: "ada" }, never)].map(watch);
    // There is no such command, so the kernel traps.
    channel.commands.push(9999);
    lease.release();
    await settle();
    expect(waiting.map(({ reason }) => reason)).toEqual([withCode("ENGINE_FAILED"), withCode("ENGINE_FAILED")]);
    await expect(dispatcher.acquire(CPU)).rejects.toEqual(withCode("ENGINE_FAILED"));
  });

  test("a clock that fails rejects everybody", async () => {
    const { dispatcher, clock } = await setUp("cpus:1");
    const lease = await dispatcher.acquire(CPU);
    const waiting = dispatcher.acquire(CPU);
    clock.nowMs = NaN;
    lease.release();
    await expect(waiting).rejects.toThrow("the clock's time must be a finite number");
  });
});
