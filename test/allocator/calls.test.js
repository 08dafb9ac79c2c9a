import { createAllocator, createAllocatorSync, FairlotError } from "fairlot";
import { describe, expect, it, onTestFinished } from "vitest";
import { launch, OK, spellOffer, withCode } from "../support/examples.js";

const framework = (fields) => ({ id: "g", roles: ["eng"], ...fields });
const constrained = (constraint) => framework({ constraints: { eng: [[{ attribute: "rack", ...constraint }]] } });

// The code, a part of the message, and the call.
const BAD_CALLS = [
  ["INVALID_ARGUMENT", "undefined", "addAgent"],
  ["INVALID_ARGUMENT", "17", "addAgent", { id: 17, resources: "cpus:1" }],
  ["INVALID_ARGUMENT", "atributes", "addAgent", { id: "a2", resources: "cpus:1", atributes: {} }],
  ["INVALID_ARGUMENT", "17", "addAgent", { id: "a2", resources: "cpus:1", attributes: { rack: 17 } }],
  ["INVALID_RESOURCES", "-17", "addAgent", { id: "a2", resources: "cpus:-17" }],
  ["INVALID_ROLE", "a//b", "addAgent", { id: "a2", resources: "cpus(a//b):1" }],
  ["DUPLICATE_ID", "a1", "addAgent", { id: "a1", resources: "cpus:1" }],
  ["INVALID_ARGUMENT", "resouces", "updateAgent", "a1", { resouces: "cpus:1" }],
  ["UNKNOWN_AGENT", "nobody", "updateAgent", "nobody", {}],
  ["UNKNOWN_AGENT", "nobody", "removeAgent", "nobody"],
  ["UNKNOWN_AGENT", "nobody", "deactivateAgent", "nobody"],
  ["UNKNOWN_AGENT", "nobody", "activateAgent", "nobody"],
  ["UNKNOWN_AGENT", "nobody", "explain", "f", "nobody"],
  ["DUPLICATE_ID", '"f"', "addFramework", framework({ id: "f" })],
  ["INVALID_ARGUMENT", "eng", "addFramework", framework({ roles: "eng" })],
  ["INVALID_ARGUMENT", "supressedRoles", "addFramework", framework({ supressedRoles: [] })],
  ["INVALID_ARGUMENT", "GPU_RESOURCE", "addFramework", framework({ capabilities: ["GPU_RESOURCE"] })],
  ["INVALID_ARGUMENT", "equal", "addFramework", constrained({ equal: "r1" })],
  ["INVALID_ARGUMENT", "equals", "addFramework", constrained({ equals: "r1", exists: true })],
  ["INVALID_ARGUMENT", "r(", "addFramework", constrained({ matches: "r(" })],
  ["INVALID_ROLE", "..", "addFramework", framework({ roles: ["eng/.."] })],
  ["INVALID_ROLE", "ads", "addFramework", framework({ roles: ["ads", "ads"] })],
  ["INVALID_ROLE", "ads", "addFramework", framework({ suppressedRoles: ["ads"] })],
  ["INVALID_ROLE", "ads", "addFramework", framework({ minAllocatable: { ads: [] } })],
  ["INVALID_ROLE", "ads", "addFramework", framework({ constraints: { ads: [] } })],
  ["UNKNOWN_FRAMEWORK", "nobody", "updateFramework", framework({ id: "nobody" })],
  ["UNKNOWN_FRAMEWORK", "nobody", "removeFramework", "nobody"],
  ["UNKNOWN_FRAMEWORK", "nobody", "deactivateFramework", "nobody"],
  ["UNKNOWN_FRAMEWORK", "nobody", "activateFramework", "nobody"],
  ["UNKNOWN_FRAMEWORK", "nobody", "explain", "nobody"],
  ["INVALID_ROLE", "ads", "suppress", "f", ["eng", "ads"]],
  ["INVALID_ROLE", "ads", "revive", "f", ["ads"]],
  ["INVALID_ROLE", "*", "setQuota", "*", { limits: "cpus:1" }],
  ["INVALID_QUOTA", "cpus", "setQuota", "eng", { guarantees: "cpus:2", limits: "cpus:1" }],
  ["INVALID_ARGUMENT", "guarantee", "setQuota", "eng", { guarantee: "cpus:1" }],
  ["INVALID_ARGUMENT", "0", "setWeight", "eng", 0],
  ["INVALID_ARGUMENT", "Infinity", "setWeight", "eng", Infinity],
  ["INVALID_ARGUMENT", "offer", "accept", [], []],
  ["INVALID_ARGUMENT", "1", "accept", [1, 1], []],
  ["INVALID_ARGUMENT", "operations", "accept", 1, launch("t", "cpus:1")],
  ["INVALID_ARGUMENT", "-17", "accept", 1, [], { refuseSeconds: -17 }],
  ["INVALID_ARGUMENT", "NaN", "decline", 1, { refuseSeconds: NaN }],
  ["INVALID_ARGUMENT", "refuseSecs", "decline", 1, { refuseSecs: 1 }],
  ["INVALID_ARGUMENT", "o1", "decline", [1, "o1"]],
  ["INVALID_ARGUMENT", "17", "release", 17],
  ["LIMIT_EXCEEDED", "mem", "addAgent", { id: "a2", resources: "mem:5e12" }],
];

describe.each([
  ["in the calling thread", createAllocatorSync],
  ["on a worker", createAllocator],
])("an allocator %s", (_, create) => {
  async function open(options) {
    const allocator = await create({ agentOrder: "joined", clock: () => 0, ...options });
    onTestFinished(() => allocator.close());
    return allocator;
  }

  /** The error, whether it is thrown or a rejection. */
  async function errorOf(call) {
    try {
      return await call();
    } catch (error) {
      return error;
    }
  }

  it("refuses each bad call with a code and the value at fault, and changes nothing", async () => {
    const allocator = await open();
    await allocator.addAgent({ id: "a1", resources: "cpus:4;mem:5e12" });
    await allocator.addFramework({ id: "f", roles: ["eng"] });
    await allocator.allocate();
    const before = await allocator.snapshot();
    for (const [code, named, method, ...args] of BAD_CALLS) {
      const error = await errorOf(() => allocator[method](...args));
      const call = `${method} ${JSON.stringify(args)}`;
      expect.soft(error, call).toBeInstanceOf(FairlotError);
      expect.soft([error?.code, error?.message], call).toEqual([code, expect.stringContaining(named)]);
      expect.soft(await allocator.snapshot(), call).toEqual(before);
    }
    expect(await allocator.accept(1, [launch("t", "cpus:4")])).toEqual([OK]);
  });

  it.each([
    [{ agentorder: "joined" }, "INVALID_ARGUMENT"],
    [{ agentOrder: "random" }, "INVALID_ARGUMENT"],
    [{ seed: 1.5 }, "INVALID_ARGUMENT"],
    [{ clock: 0 }, "INVALID_ARGUMENT"],
    [{ filterGpuAgents: "no" }, "INVALID_ARGUMENT"],
    [{ fairnessExcludes: "gpus" }, "INVALID_ARGUMENT"],
    [{ offerTimeoutSeconds: -1 }, "INVALID_ARGUMENT"],
    [{ minAllocatable: ["cpus"] }, "INVALID_RESOURCES"],
    [{ restore: new Uint8Array() }, "INVALID_SNAPSHOT"],
  ])("is not created with %j", async (options, code) => {
    expect(await errorOf(() => create(options))).toEqual(withCode(code));
  });

  it("takes a stale offer or task for a race, not for a bad call", async () => {
    const allocator = await open();
    expect(await allocator.decline(17)).toBeUndefined();
    expect(await allocator.release("gone")).toBe(false);
    expect(await allocator.accept(17, [launch("t", "cpus:1")])).toEqual([withCode("STALE_OFFER")]);
  });

  it.each(["__proto__", "constructor", "größe", "計算機", "🚀", "\ud800"])(
    "keeps %j as an id, role, attribute and resource name, also in a snapshot",
    async (name) => {
      const first = await open({ minAllocatable: [] });
      await first.addAgent({ id: name, resources: `${name}:2`, attributes: { [name]: name } });
      await first.addAgent({ id: "other", resources: `${name}:2` });
      await first.addFramework({
        id: name,
        roles: [name],
        constraints: { [name]: [[{ attribute: name, exists: true }]] },
      });
      await first.setQuota(name, { limits: `${name}:1` });

      const allocator = await open({ restore: await first.snapshot() });
      const offers = await allocator.allocate();
      expect(offers.map(spellOffer)).toEqual([`${name} on ${name}: ${name}:1`]);
      expect(await allocator.accept(offers[0].id, [launch(name, { [name]: 1 })])).toEqual([OK]);
      expect(Object.entries((await allocator.agents())[0].attributes)).toEqual([[name, name]]);
      expect(Object.entries((await allocator.roleTree()).children[0].limits)).toEqual([[name, 1]]);
      expect(await allocator.removeFramework(name)).toEqual({ rescinded: [], lost: [name] });
    },
  );

  it("reads arguments and the clock at the call", async () => {
    let nowMs = 0;
    const allocator = await open({ clock: () => nowMs });
    const agent = { id: "a1", resources: { cpus: 4 }, attributes: { rack: "r1" } };
    const spec = { id: "f", roles: ["eng"], constraints: { eng: [[{ attribute: "rack", equals: "r1" }]] } };
    const [offerIds, operations, refusal] = [[1], [launch("t", { cpus: 1 })], { refuseSeconds: 10 }];
    const calls = [
      allocator.addAgent(agent),
      allocator.addFramework(spec),
      allocator.allocate(),
      allocator.accept(offerIds, operations, refusal),
    ];
    agent.resources.cpus = 99;
    agent.attributes.rack = "r2";
    spec.roles[0] = "ads";
    spec.constraints.eng[0][0].equals = "r3";
    offerIds[0] = 99;
    operations[0].resources.cpus = 2;
    refusal.refuseSeconds = 0;
    nowMs = 9999;
    const early = allocator.allocate();
    nowMs = 10_000;
    const late = allocator.allocate();
    await Promise.all(calls);
    expect(await early).toEqual([]);
    expect((await late).map((offer) => [offer.role, spellOffer(offer)])).toEqual([["eng", "f on a1: cpus:3"]]);
  });

  it("is not changed through what it returns", async () => {
    const allocator = await open();
    await allocator.addAgent({ id: "a1", resources: "cpus:4", attributes: { rack: "r1" } });
    await allocator.addFramework({ id: "f", roles: ["eng"] });
    Reflect.set((await allocator.allocate())[0], "role", "ads");
    Reflect.set((await allocator.agents())[0].attributes, "rack", "r2");
    expect([(await allocator.offers())[0].role, (await allocator.agents())[0].attributes]).toEqual([
      "eng",
      { rack: "r1" },
    ]);
  });

  it("finishes earlier calls on close, refuses later ones, and leaves their results readable", async () => {
    const allocator = await open();
    const calls = [
      allocator.addAgent({ id: "a1", resources: "cpus:4;ports:[1-9]" }),
      allocator.addFramework({ id: "f", roles: ["eng"] }),
      allocator.allocate(),
    ];
    const closing = allocator.close();
    expect(await errorOf(() => allocator.offers())).toEqual(withCode("CLOSED"));
    await closing;
    const [, , offers] = await Promise.all(calls);
    expect(offers.map(spellOffer)).toEqual(["f on a1: cpus:4;ports:[1-9]"]);
    expect(await allocator.close()).toBeUndefined();
  });
});

describe("an allocator on a worker", () => {
  it("rejects a bad call instead of throwing, and goes on with the calls around it", async () => {
    const allocator = await createAllocator();
    onTestFinished(() => allocator.close());
    const outcomes = await Promise.allSettled([
      allocator.addAgent({ id: "a1", resources: "cpus:1" }),
      allocator.addAgent({ id: "a2", resources: "cpus" }),
      allocator.addAgent({ id: "a1", resources: "cpus:1" }),
      allocator.addAgent({ id: "a2", resources: "cpus:1" }),
    ]);
    const codes = outcomes.map((outcome) => outcome.reason?.code);
    expect(codes).toEqual([undefined, "INVALID_RESOURCES", "DUPLICATE_ID", undefined]);
  });
});
