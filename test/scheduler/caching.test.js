// Small cases of what the comparison with the reference model found: shortcuts that hid an ask, and YARN's finer rules.
import { describe, expect, it } from "vitest";
import { createCheckedScheduler } from "../support/checked.js";

function cluster(options, agents) {
  const scheduler = createCheckedScheduler({ clock: () => 0, ...options });
  for (const [id, agent] of Object.entries(agents)) {
    scheduler.addAgent({ id, ...(typeof agent === "string" ? { resources: agent } : agent) });
  }
  return scheduler;
}

const placements = ({ placed }) => placed.map((container) => `${container.applicationId} on ${container.agentId}`);

const GANG = { id: "gang", resources: "cpus:2", count: 2, gang: true };
const SMALL = { resources: "cpus:1" };
const insistingOn = (agent) => ({ prefer: { agents: { [agent]: 1 } }, relaxLocality: false });

/** Leaves a running container of that application on the agent. */
function occupy(scheduler, applicationId, agentId, resources) {
  scheduler.adopt({ applicationId, agentId, askId: "running", resources });
}

describe("a leaf whose first ask does not fit", () => {
  it("looks again at a later one that it skipped for what another leaf had found", () => {
    const scheduler = cluster({ queues: { a: {}, b: {}, c: {} }, holdAfterSeconds: Infinity }, { n1: "cpus:4" });
    for (const id of ["stays", "leaves"]) {
      scheduler.submit({ id, queue: "c" });
      occupy(scheduler, id, "n1", "cpus:2");
    }
    scheduler.submit({ id: "other", queue: "a", asks: [SMALL] });
    scheduler.submit({ id: "first", queue: "b", asks: [{ resources: "cpus:4" }] });
    scheduler.submit({ id: "later", queue: "b", asks: [SMALL] });
    // The first call sets asks aside, which is a change; what the second finds is remembered.
    for (let call = 0; call < 2; call++) expect(placements(scheduler.schedule())).toEqual([]);
    scheduler.finish("leaves");
    expect(placements(scheduler.schedule())).toEqual(["other on n1", "later on n1"]);
  });
});

describe("a hold", () => {
  it("goes to a gang behind an ask that insists on an absent agent", () => {
    const scheduler = cluster({}, { n1: "cpus:4" });
    scheduler.submit({ id: "picky", asks: [{ ...SMALL, ...insistingOn("gone") }] });
    scheduler.submit({ id: "wide", asks: [GANG] });
    scheduler.submit({ id: "small", asks: [SMALL] });
    occupy(scheduler, "wide", "n1", "cpus:1");
    expect(placements(scheduler.schedule())).toEqual([]);
    expect(scheduler.explain("small").map(({ code }) => code)).toEqual(["HELD_FOR_EARLIER"]);
  });

  it.each([
    ["fifo", ["urgent on n1"]],
    ["fair", []],
  ])("yields to a higher priority only where priority orders the leaf: %s", (order, expected) => {
    const scheduler = cluster({ queues: { default: { order } } }, { n1: "cpus:4" });
    scheduler.submit({ id: "running" });
    occupy(scheduler, "running", "n1", "cpus:1");
    scheduler.submit({ id: "wide", asks: [GANG] });
    scheduler.submit({ id: "small", asks: [SMALL] });
    expect(placements(scheduler.schedule())).toEqual([]);
    scheduler.submit({ id: "urgent", priority: 1, asks: [SMALL] });
    expect(placements(scheduler.schedule())).toEqual(expected);
  });

  it("keeps nothing out once it has ended, even within the same call", () => {
    const scheduler = cluster({ queues: { a: {}, b: {} } }, { n1: "cpus:4" });
    scheduler.submit({ id: "wide", queue: "a", asks: [GANG] });
    scheduler.submit({ id: "small", queue: "b", asks: [SMALL] });
    occupy(scheduler, "small", "n1", "cpus:1");
    expect(placements(scheduler.schedule())).toEqual([]);
    scheduler.addAgent({ id: "n2", resources: "cpus:2" });
    expect(placements(scheduler.schedule())).toEqual(["wide on n1", "wide on n2", "small on n1"]);
  });
});

describe("one call to schedule", () => {
  it("places beside a hold what the holder does not need, and leaves the hold where the least is lacking", () => {
    const scheduler = cluster({ holdAfterSeconds: 0 }, { n1: "cpus:4;mem:20", n2: "cpus:4;mem:4" });
    scheduler.submit({ id: "large", asks: [{ resources: "cpus:4;mem:4" }] });
    occupy(scheduler, "large", "n1", "cpus:1");
    occupy(scheduler, "large", "n2", "cpus:2");
    scheduler.submit({ id: "small", asks: [{ resources: "cpus:1;mem:5" }] });
    scheduler.submit({ id: "cache", asks: [{ resources: "mem:12" }] });
    expect(placements(scheduler.schedule())).toEqual(["cache on n1"]);
    expect(scheduler.explain("small").map(({ code }) => code)).toContain("HELD_FOR_EARLIER");
  });

  it("admits a master whose user's limit rose because the other user was served", () => {
    const queues = { default: { minimumUserPercent: 50, userLimitFactor: 1, maxMasterPercent: 25 } };
    const scheduler = cluster({ queues }, { n1: "cpus:16" });
    scheduler.submit({ id: "first", user: "ada", asks: [{ resources: "cpus:2", master: true }] });
    scheduler.submit({ id: "other", user: "bob", asks: [SMALL] });
    scheduler.submit({ id: "second", user: "ada", asks: [{ ...SMALL, master: true }] });
    expect(scheduler.application("second").state).toBe("pending");
    expect(placements(scheduler.schedule())).toEqual(["first on n1", "other on n1", "second on n1"]);
  });
});

describe("a user's limit on masters", () => {
  it.each([
    ["exact", "gpus", "active"],
    ["exact", "fpgas", "active"],
    ["dominant", "gpus", "pending"],
    ["dominant", "fpgas", "pending"],
  ])("under the %s calculator, leaves a master with unguaranteed %s %s", (calculator, name, state) => {
    const queues = { default: { capacity: { cpus: 8 }, userLimitFactor: 1, maxMasterPercent: 50 } };
    const scheduler = cluster({ calculator, queues }, { n1: { resources: { cpus: 8, [name]: 4 } } });
    scheduler.submit({ id: "first", asks: [{ ...SMALL, master: true }] });
    scheduler.submit({ id: "second", asks: [{ resources: { cpus: 1, [name]: 1 }, master: true }] });
    expect(scheduler.application("second").state).toBe(state);
  });
});

describe("a shared partition", () => {
  const lender = (resources) => ({ resources, partition: "x" });

  it("backfills a short borrower behind a long one that is otherwise like it", () => {
    const scheduler = cluster({ sharedPartitions: ["x"], backfill: true }, { x1: lender("cpus:4") });
    scheduler.submit({ id: "running", asks: [{ ...SMALL, partition: "x", estimateSeconds: 60 }] });
    scheduler.submit({ id: "wide", asks: [{ ...GANG, partition: "x" }] });
    scheduler.submit({ id: "long", asks: [{ ...SMALL, estimateSeconds: 100 }] });
    scheduler.submit({ id: "short", asks: [{ ...SMALL, estimateSeconds: 10 }] });
    expect(placements(scheduler.schedule())).toEqual(["running on x1", "short on x1"]);
  });

  it("does not lend what its holder needs of a queue's maximum", () => {
    const queues = { a: { maximum: { cpus: 4 } }, b: {} };
    const scheduler = cluster({ sharedPartitions: ["x"], queues }, { x1: lender("cpus:4"), x2: lender("cpus:1") });
    scheduler.submit({ id: "running", queue: "b" });
    occupy(scheduler, "running", "x1", "cpus:1");
    scheduler.submit({ id: "wide", queue: "a", asks: [{ ...GANG, partition: "x" }] });
    scheduler.submit({ id: "borrower", queue: "a", asks: [SMALL] });
    expect(placements(scheduler.schedule())).toEqual([]);
    scheduler.finish("running");
    expect(placements(scheduler.schedule())).toEqual(["wide on x1", "wide on x1"]);
  });

  it("frees the room that was held at home for a borrower, within the same call", () => {
    const scheduler = cluster({ sharedPartitions: ["x"] }, { n1: "cpus:4", x1: lender("cpus:4") });
    scheduler.submit({ id: "wide", asks: [GANG] });
    scheduler.submit({ id: "small", asks: [SMALL] });
    occupy(scheduler, "wide", "n1", "cpus:1");
    expect(placements(scheduler.schedule())).toEqual(["wide on x1", "wide on x1", "small on n1"]);
  });

  it("lends in a heartbeat after as many attempts as there are agents, wherever those were", () => {
    const scheduler = cluster({ sharedPartitions: ["x"] }, { n1: "cpus:2", n2: "cpus:2", x1: lender("cpus:4") });
    scheduler.submit({ id: "large", asks: [{ resources: "cpus:3" }] });
    expect(["n1", "n2", "x1"].flatMap((id) => placements(scheduler.heartbeat(id)))).toEqual(["large on x1"]);
  });
});

describe("a heartbeat", () => {
  it("places off-switch in a preferred rack, when the wait for any agent ends before that for the rack", () => {
    const inRack = (rack) => ({ resources: "cpus:1", attributes: { rack } });
    const scheduler = cluster({}, { n1: inRack("r1"), n2: inRack("r1"), n3: inRack("r2") });
    scheduler.submit({ id: "app", asks: [{ ...SMALL, prefer: { agents: { n1: 1 }, racks: { r1: 1 } } }] });
    expect(scheduler.heartbeat("n2").placed.map(({ locality }) => locality)).toEqual(["off-switch"]);
    expect(scheduler.application("app").asks[0].opportunities).toBe(1);
  });

  it.each([
    ["the resource in which the least ask is smallest", { cpus: 4, mem: 8192 }],
    ["the same beside a resource that no ask may have", { cpus: 4, mem: 8192, gpus: 0 }],
  ])("lets the largest ask reserve a second agent after retries that go by %s", (_, maximumAllocation) => {
    const options = { calculator: "dominant", minimumAllocation: { cpus: 1, mem: 1024 }, maximumAllocation };
    const size = "cpus:4;mem:8192";
    const scheduler = cluster(options, { n1: size, n2: size, n3: size });
    scheduler.submit({ id: "large", asks: [{ resources: size }] });
    for (const agent of ["n1", "n2"]) occupy(scheduler, "large", agent, "cpus:1;mem:1024");
    scheduler.heartbeat("n1");
    let retries = 0;
    for (; retries < 20 && scheduler.application("large").reserved.get("cpus") === 4; retries++) {
      for (const agent of ["n1", "n2"]) scheduler.heartbeat(agent);
    }
    expect(retries).toBe(8192 / 1024);
  });
});
