import { describe, expect, it } from "vitest";
import { setUp, withCode } from "../support/examples.js";

const agents = { a1: "cpus:10" };

describe("nested quota", () => {
  it("holds sub-roles together to their ancestor's limit", () => {
    const { cycle } = setUp({
      agents: { a1: "cpus:3", a2: "cpus:3", a3: "cpus:3" },
      frameworks: { ml: "eng/ml/train", web: "eng/web" },
      quotas: { eng: { limits: "cpus:4" } },
    });
    expect(cycle()).toEqual(["ml on a1: cpus:3", "web on a2: cpus:1"]);
  });

  it("lets a sub-role use its parent's guarantee ahead of other roles", () => {
    const { cycle } = setUp({
      agents,
      frameworks: { ads: "ads", ml: "eng/ml" },
      quotas: { eng: { guarantees: "cpus:4", limits: "cpus:4" } },
    });
    expect(cycle()).toEqual(["ml on a1: cpus:4", "ads on a1: cpus:6"]);
  });

  it("holds back a guarantee once, though parent and child both state it", () => {
    const { cycle } = setUp({
      agents,
      frameworks: { ads: "ads" },
      quotas: { eng: { guarantees: "cpus:4" }, "eng/ml": { guarantees: "cpus:3" } },
    });
    expect(cycle()).toEqual(["ads on a1: cpus:6"]);
  });

  it("holds back the guarantees of children whose parent states none", () => {
    const { cycle } = setUp({
      agents,
      frameworks: { ads: "ads" },
      quotas: { "eng/ml": { guarantees: "cpus:3" }, "eng/web": { guarantees: "cpus:2" } },
    });
    expect(cycle()).toEqual(["ads on a1: cpus:5"]);
  });

  it.each([
    ["a sibling", "eng/web"],
    ["the parent's own framework", "eng"],
  ])("keeps %s out of the room under the parent's limit that a child is guaranteed", (_, role) => {
    const { allocator, cycle } = setUp({
      agents,
      frameworks: { early: role },
      quotas: { eng: { limits: "cpus:5" }, "eng/ml": { guarantees: "cpus:3" } },
    });
    expect(cycle()).toEqual(["early on a1: cpus:2"]);
    allocator.addFramework({ id: "ml", roles: ["eng/ml"] });
    expect(cycle()).toEqual(["ml on a1: cpus:3"]);
  });

  it("lets an ancestor's limit beat a guarantee, and holds back no more than the limit allows", () => {
    const { allocator, cycle } = setUp({
      agents,
      frameworks: { ads: "ads", ml: "eng/ml", web: "eng/web" },
      quotas: { eng: { limits: "cpus:5" }, "eng/ml": { guarantees: "cpus:3" } },
    });
    allocator.adopt({ taskId: "t", frameworkId: "web", role: "eng/web", agentId: "a1", resources: "cpus:4" });
    expect(cycle()).toEqual(["ml on a1: cpus:1", "ads on a1: cpus:5"]);
  });

  it("counts an idle reservation of a sub-role against its ancestor's limit", () => {
    const { cycle } = setUp({
      agents: { a1: "cpus:10;cpus(eng/ml):3" },
      frameworks: { web: "eng/web" },
      quotas: { eng: { limits: "cpus:5" } },
    });
    expect(cycle()).toEqual(["web on a1: cpus:2"]);
  });

  it.each([
    ["a guarantee above the role's own limit", "ads", { guarantees: "cpus:2", limits: "cpus:1" }],
    ["children's guarantees above their parent's", "eng/web", { guarantees: "cpus:2" }],
    ["a grandchild's guarantee above a limit further up", "eng/web/edge", { guarantees: "mem:101" }],
    ["a parent's guarantee below its children's", "eng", { guarantees: "cpus:2" }],
    ["a parent's limit below its children's guarantees", "eng", { limits: "cpus:2" }],
  ])("refuses %s", (_, role, quota) => {
    const { allocator } = setUp({
      quotas: { eng: { guarantees: "cpus:4", limits: "mem:100" }, "eng/ml": { guarantees: "cpus:3" } },
    });
    const before = allocator.roleTree();
    expect(() => allocator.setQuota(role, quota)).toThrow(withCode("INVALID_QUOTA"));
    expect(allocator.roleTree()).toEqual(before);
  });

  it("takes a child's guarantee of a name that its parent leaves open, even beyond the cluster", () => {
    const { allocator } = setUp({
      agents,
      quotas: { eng: { guarantees: "cpus:4" }, "eng/ml": { guarantees: "gpus:1000", limits: "mem:0" } },
    });
    const [ml] = allocator.roleTree().children[0].children;
    expect([ml.role, ml.guarantees, ml.limits]).toEqual(["eng/ml", { gpus: 1000 }, { mem: 0 }]);
  });
});
