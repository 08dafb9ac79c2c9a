import { describe, expect, it } from "vitest";
import { launch, NO_REFUSAL, setUp } from "../support/examples.js";

describe("fair sharing", () => {
  it("gives the DRF paper's two users three tasks and two, on 9 CPUs and 18 GB", () => {
    const tasks = { A: "cpus:1;mem:4096", B: "cpus:3;mem:1024" };
    const { allocator, books } = setUp({
      agents: { a1: "cpus:9;mem:18432" },
      frameworks: {
        A: { roles: ["a"], minAllocatable: { a: [tasks.A] } },
        B: { roles: ["b"], minAllocatable: { b: [tasks.B] } },
      },
    });
    const turns = [];
    for (let [offer] = allocator.allocate(); offer; [offer] = allocator.allocate()) {
      turns.push(offer.frameworkId);
      allocator.accept(offer.id, [launch(`t${turns.length}`, tasks[offer.frameworkId])], NO_REFUSAL);
    }
    expect(turns).toEqual(["A", "B", "A", "B", "A"]);
    expect(books("a1").used).toBe("cpus:9;mem:14336");
  });

  it("breaks ties by name, wherever two names first differ", () => {
    const stems = Array.from({ length: 22 }, (_, length) => "m".repeat(length));
    const ids = stems.flatMap((stem) => ["\0", "l", "m", "n", "\x7f", "é", "\uffff"].map((last) => stem + last));
    const { allocator } = setUp({
      agents: Object.fromEntries(ids.map((_, index) => [`a${index}`, "cpus:1"])),
      frameworks: Object.fromEntries(ids.map((id) => [id, "r"])),
    });
    expect(allocator.allocate().map(({ frameworkId }) => frameworkId)).toEqual(ids.toSorted());
  });

  it("counts a parent's new weight in the very next cycle", () => {
    const { allocator, cycle } = setUp({
      agents: { a1: "cpus:1", a2: "cpus:1", a3: "cpus:1" },
      frameworks: { db: "a/db", web: "b/web" },
    });
    allocator.adopt({ taskId: "t1", frameworkId: "db", role: "a/db", agentId: "a1", resources: "cpus:1" });
    allocator.adopt({ taskId: "t2", frameworkId: "web", role: "b/web", agentId: "a2", resources: "cpus:1" });
    allocator.setWeight("b", 2);
    expect(cycle()).toEqual(["web on a3: cpus:1"]);
  });

  it("makes one offer of a framework's two grants on an agent", () => {
    const { allocator, cycle } = setUp({
      agents: { a1: "cpus:4;cpus(eng):1;mem:64" },
      frameworks: { f: "eng/ml" },
      quotas: { "eng/ml": { guarantees: "cpus:1" } },
    });
    // The first stage leaves out what is reserved to an ancestor, and the second adds it.
    expect(cycle()).toEqual(["f on a1: cpus(eng):1;cpus:4;mem:64"]);
    expect(allocator.offers().map((offer) => offer.id)).toEqual([1]);
  });

  it("visits agents in an order that only the seed decides", () => {
    const agents = Object.fromEntries([..."abcdefgh"].map((id) => [id, "cpus:1"]));
    const visits = (seed) => {
      const { allocator } = setUp({ agents, frameworks: { f: "eng" }, agentOrder: "shuffled", seed });
      return allocator
        .allocate()
        .map((offer) => offer.agentId)
        .join("");
    };
    expect([visits(undefined), visits(1), visits(2)]).toEqual(["defcaghb", "defcaghb", "acegbhfd"]);
  });
});
