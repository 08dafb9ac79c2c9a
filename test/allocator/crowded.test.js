// The other random tests use small clusters. These are large enough to reach the kernel's deeper structures: tall
// treaps, the radix sort, refusal tables of several groups, and the compaction of the offer book.
import { createAllocatorSync } from "fairlot";
import { expect, test } from "vitest";
import { createReferenceAllocator } from "../reference/allocator.js";
import { comparable } from "../support/spelling.js";

const AGENTS = 70;
const FRAMEWORKS = 260;
const CYCLES = 30;

/** A linear congruential generator: `below(n)` is a whole number under n. */
function randomFrom(seed) {
  let state = seed;
  return (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
}

const SHAPES = {
  "one role": () => "*",
  "many top-level roles": (below) => `r${below(150)}`,
  "a tree with frameworks at every level": (below) =>
    [`r${below(6)}`, below(9), below(5)].slice(0, 1 + below(3)).join("/"),
};

function describeAgent(i, below) {
  const extras = [`ports:[1-${20 + below(2)}]`, "gpus:2", "fpga:3", `cpus(r${below(6)}):2`].filter(
    () => below(4) === 0,
  );
  const resources = [`cpus:${2 + below(6)}`, `mem:${1024 * (1 + below(3))}`, ...extras].join(";");
  return { id: `a${i}`, resources, attributes: { rack: `k${below(50)}` } };
}

function describeFramework(i, role, below) {
  return {
    id: `f${i}`,
    roles: [role],
    capabilities: below(3) === 0 ? ["GPU_RESOURCES"] : [],
    minAllocatable: below(8) === 0 ? { [role]: [`cpus:${1 + below(3)}`] } : {},
    constraints: below(4) === 0 ? { [role]: [[{ attribute: "rack", matches: `k.?${below(10)}|k${below(9)}.` }]] } : {},
  };
}

test.each(Object.keys(SHAPES).flatMap((shape) => [1, 2].map((seed) => [shape, seed])))(
  "a crowded cluster with %s gets the model's offers (seed %i)",
  (shape, seed) => {
    const below = randomFrom(seed);
    const roleOf = () => SHAPES[shape](below);
    let nowMs = 0;
    const options = { seed, clock: () => nowMs };
    const [kernel, model] = [createAllocatorSync(options), createReferenceAllocator(options)];
    const both = (method, ...args) => {
      const result = kernel[method](...args);
      expect(comparable(result), `${method} at ${nowMs} ms`).toEqual(comparable(model[method](...args)));
      return result;
    };

    for (let i = 0; i < AGENTS; i++) both("addAgent", describeAgent(i, below));
    for (let i = 0; i < FRAMEWORKS; i++) both("addFramework", describeFramework(i, roleOf(), below));
    for (let i = 0; i < 40; i += 2)
      both("setQuota", `r${i}`, { guarantees: "cpus:5", limits: `cpus:${6 + below(30)}` });
    for (let cycle = 0; cycle < CYCLES; cycle++, nowMs += 1000) {
      for (const { id } of both("allocate")) {
        const launches = below(4) === 0 ? [{ type: "launch", taskId: `t${id}`, resources: "cpus:1;mem:128" }] : [];
        if (below(10) > 0) both("accept", id, launches, { refuseSeconds: [0, 4, 100, 100][below(4)] });
        if (below(3) === 0) both("release", `t${below(id)}`);
      }
      both("decline", kernel.offers()[0]?.id ?? 0);
      both("setWeight", roleOf(), 1 + below(3));
      both("revive", `f${below(FRAMEWORKS)}`);
      both("suppress", `f${below(FRAMEWORKS)}`);
      both("updateFramework", describeFramework(below(FRAMEWORKS), roleOf(), below));
      if (cycle % 5 === 0) both("addAgent", describeAgent(AGENTS + cycle, below));
    }
    expect(both("tasks").length).toBeGreaterThan(20);
    both("roleTree");
  },
);

test("offers that stay unanswered are still found after thousands of later ones have come and gone", () => {
  const allocator = createAllocatorSync();
  for (let i = 0; i < 100; i++) allocator.addAgent({ id: `a${i}`, resources: "cpus:1" });
  allocator.addFramework({ id: "f", roles: ["r"] });
  const kept = [];
  for (let cycle = 0; cycle < 300; cycle++) {
    const ids = allocator.allocate().map((offer) => offer.id);
    if (cycle % 10 === 0) kept.push(ids.pop());
    allocator.decline(ids, { refuseSeconds: 0 });
  }
  expect(allocator.offers().map((offer) => offer.id)).toEqual(kept);
  const launch = (id) => allocator.accept(id, [{ type: "launch", taskId: `t${id}`, resources: "cpus:1" }]);
  expect(launch(kept[3] - 1)[0].code).toBe("STALE_OFFER");
  expect(kept.flatMap(launch)).toEqual(kept.map(() => ({ ok: true })));
});
