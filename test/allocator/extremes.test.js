import { deepStrictEqual } from "node:assert";
import { Resources, createAllocatorSync } from "fairlot";
import { describe, expect, it } from "vitest";
import { openAllocatorSync } from "../../dist/engine/allocator/create.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { KernelInstance, kernelModule } from "../../dist/engine/kernel/instance.js";
import { withCode } from "../support/examples.js";

describe("amounts near the largest", () => {
  it("read back exactly, as text and as JSON", () => {
    for (let thousandths = 1; thousandths < 1000; thousandths++) {
      const value = Resources.parse("x:9e12").add({ x: thousandths / 1000 });
      expect([value.equals(value.toString()), value.equals(value.toJSON())]).toEqual([true, true]);
    }
  });

  it("count a sub-role's guarantee within its parent's, whatever the order they are set in", () => {
    const allocator = createAllocatorSync();
    allocator.setQuota("p", { guarantees: "x:9e12" });
    allocator.setQuota("p/c", { guarantees: "x:5e12" });
    expect(() => allocator.setQuota("q/c", { guarantees: "x:1e12" })).toThrow(withCode("LIMIT_EXCEEDED"));
    expect(createAllocatorSync({ restore: allocator.snapshot() }).roleTree()).toEqual(allocator.roleTree());
  });
});

it("thousands of tasks with scattered ports leave no heap of ranges behind within one call", () => {
  const kernel = new KernelInstance(kernelModule());
  const allocator = openAllocatorSync(new DirectChannel(kernel));
  allocator.addAgent({ id: "a", resources: "cpus:1;ports:[0-9999]" });
  allocator.addFramework({ id: "f", roles: ["r"] });
  const launch = (_, i) => ({ type: "launch", taskId: `t${i}`, resources: `ports:[${2 * i}]` });
  allocator.accept(allocator.allocate()[0].id, Array.from({ length: 4000 }, launch));
  expect(allocator.agents()[0].used.get("ports")).toBe(4000);
  expect(allocator.removeFramework("f").lost).toHaveLength(4000);
  expect(`${allocator.agents()[0].free}`).toBe("cpus:1;ports:[0-9999]");
  // A copy of the ranges for each task would be 128 MB in any one of these calls.
  expect(kernel.words.byteLength).toBeLessThan(32 * 2 ** 20);
});

it("deep comparisons tell Resources apart", () => {
  const [one, same, other] = ["cpus:1", { cpus: 1 }, "mem:2"].map((input) => ({ resources: Resources.parse(input) }));
  expect(one).toEqual(same);
  expect(one).not.toEqual(other);
  expect(() => deepStrictEqual(one, same)).not.toThrow();
  expect(() => deepStrictEqual(one, other)).toThrow();
});
