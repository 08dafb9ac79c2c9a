// The other random tests use small clusters. These are large enough to reach the kernel's deeper structures: tall
// treaps, the radix sort, refusal tables of several groups, the class pruner, and the compaction of the offer book.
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

/** `both` makes a call on the kernel and on the model, and expects the same result. */
function pairFor(seed) {
  const clock = { ms: 0 };
  const options = { seed, clock: () => clock.ms };
  const [kernel, model] = [createAllocatorSync(options), createReferenceAllocator(options)];
  const both = (method, ...args) => {
    const result = kernel[method](...args);
    expect(comparable(result), `${method} at ${clock.ms} ms`).toEqual(comparable(model[method](...args)));
    return result;
  };
  return { kernel, both, clock };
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
    const { kernel, both, clock } = pairFor(seed);
    for (let i = 0; i < AGENTS; i++) both("addAgent", describeAgent(i, below));
    for (let i = 0; i < FRAMEWORKS; i++) both("addFramework", describeFramework(i, roleOf(), below));
    for (let i = 0; i < 40; i += 2)
      both("setQuota", `r${i}`, { guarantees: "cpus:5", limits: `cpus:${6 + below(30)}` });
    for (let cycle = 0; cycle < CYCLES; cycle++, clock.ms += 1000) {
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

const SEEDS = Array.from({ length: 6 * Number(process.env.FAIRLOT_TEST_RUNS_FACTOR ?? 1) }, (_, index) => index + 1);

test.each(SEEDS)("so does one where most tries are in vain, and most agents sleep (seed %i)", (seed) => {
  const below = randomFrom(seed * 7919);
  const pick = (...choices) => choices[below(choices.length)];
  const { both, clock } = pairFor(seed);
  const name = () => `x${below(seed % 2 ? 4 : 30)}`;
  const roleOf = () => pick(`r${below(60)}`, `r${below(8)}/s${below(6)}`);
  const frameworkOf = (i, role = roleOf()) => {
    const floor = () =>
      pick(`cpus:${1 + below(seed % 3 ? 16 : 5)}`, `mem:${600 * (1 + below(12))}`, `${name()}:${1 + below(5)}`);
    const wish = [[{ attribute: "rack", equals: `k${below(40)}` }]];
    return {
      ...{ id: `f${i}`, roles: [role], capabilities: pick([], ["GPU_RESOURCES"]) },
      minAllocatable: { [role]: below(40) === 0 ? [] : pick([`${name()}:2;cpus:2`], [floor()], [floor(), floor()]) },
      constraints: below(3) === 0 ? { [role]: wish } : {},
    };
  };
  for (let i = 0; i < AGENTS; i++) {
    const extra = pick("ports:[1-9]", "gpus:1", `${name()}:${pick(2, 3)}`, `${name()}:2`, `cpus(r${below(60)}):2`);
    const resources = `cpus:${pick(2, 2, 3, 8)};mem:${pick(1024, 1024, 1500, 4096)};${extra}`;
    both("addAgent", { id: `a${i}`, resources, attributes: { rack: `k${pick(0, 1, below(40))}` } });
  }
  for (let i = 0; i < 120; i++) both("addFramework", frameworkOf(i));
  for (let i = 0; i < 60; i++) {
    const guarantees = i < 8 ? "" : pick("", "cpus:3", `${name()}:2`);
    both("setQuota", `r${i}`, { guarantees, limits: `cpus:${pick(3, 4, 9)};mem:${pick(1200, 4000)};${name()}:2` });
  }
  for (let i = 0; i < 8; i++) both("setQuota", `r${i}/s0`, { guarantees: "cpus:2" });
  if (seed % 3 === 0) both("setQuota", "r99", { guarantees: "cpus:1000" });
  const tasks = [];
  for (let cycle = 0; cycle < 24; cycle++, clock.ms += 1000) {
    for (const { id, resources } of both("allocate")) {
      const launches = below(3) > 0 ? [{ type: "launch", taskId: `t${id}`, resources: String(resources) }] : [];
      both("accept", id, launches, { refuseSeconds: pick(3, 100) });
      if (launches.length > 0) tasks.push(`t${id}`);
    }
    if (below(2) === 0 && tasks.length > 0) both("release", tasks.splice(below(tasks.length), 1)[0]);
    if (below(2) === 0) both("updateFramework", frameworkOf(below(120)));
    both(pick("revive", "revive", "suppress", "activateFramework"), `f${below(120)}`);
    if (cycle % 8 === 7) both("setQuota", "r99", { guarantees: `cpus:${below(200)}` });
  }
  expect(both("tasks").length).toBeGreaterThan(5);
});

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
