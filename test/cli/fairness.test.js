import fc from "fast-check";
import { expect, test } from "vitest";
import { allocateCommand } from "../../dist/cli/allocate/command.js";
import { scratchFile } from "../files/scratch.js";
import { fillProgressively } from "../reference/progressive-filling.js";

async function launched(description) {
  const output = await allocateCommand(scratchFile("cluster.json", JSON.stringify(description)), { json: true });
  const { frameworks } = JSON.parse(output);
  return description.frameworks.map(({ id }) => frameworks[id].launched);
}

const agents = (count, resources, id = "n") => ({ id, count, resources, attributes: { pool: id } });
const wants = (id, task, more) => ({ id, roles: [id], task, tasks: 1_000_000, ...more });
const only = (pools) => ({ constraints: [{ attribute: "pool", matches: pools }] });

const HUNDRED = [agents(100, "cpus:64;mem:256GiB")];
const SMALL_AND_LARGE = [wants("a", "cpus:1;mem:1GiB"), wants("b", "cpus:8;mem:8GiB")];

test.each(
  Object.entries({
    "equal roles get half each, whatever their tasks' size": [
      { agents: HUNDRED, frameworks: SMALL_AND_LARGE },
      [3200, 400],
    ],
    "weights of 3 and 1 give three quarters and one": [
      { agents: HUNDRED, roles: { a: { weight: 3 } }, frameworks: SMALL_AND_LARGE },
      [4800, 200],
    ],
    "one large agent is shared alike": [
      { agents: [agents(1, "cpus:6400;mem:25TiB")], frameworks: SMALL_AND_LARGE },
      [3200, 400],
    ],
    "small tasks leave whole agents to tasks that need them": [
      { agents: HUNDRED, frameworks: [wants("a", "cpus:1"), wants("b", "cpus:64")] },
      [3200, 50],
    ],
    "small tasks fill the gaps that large ones leave": [
      { agents: HUNDRED, frameworks: [wants("a", "cpus:1"), wants("b", "cpus:40")] },
      [3200, 80],
    ],
    "different dominant resources get equal shares": [
      { agents: [agents(100, "cpus:9;mem:18")], frameworks: [wants("a", "cpus:1;mem:4"), wants("b", "cpus:3;mem:1")] },
      [300, 200],
    ],
    "on agents of different proportions, tasks go to those that suit them": [
      {
        agents: [agents(50, "cpus:2;mem:12000", "m"), agents(50, "cpus:12;mem:2000", "c")],
        frameworks: [wants("a", "cpus:0.2;mem:1000"), wants("b", "cpus:1;mem:200")],
      },
      [500, 500],
    ],
    "a role's half is split among its sub-roles, and theirs among frameworks": [
      {
        agents: HUNDRED,
        frameworks: [
          wants("a", "cpus:1"),
          wants("b/x", "cpus:8"),
          wants("y1", "cpus:2", { roles: ["b/y"] }),
          wants("y2", "cpus:16", { roles: ["b/y"] }),
        ],
      },
      [3200, 200, 400, 50],
    ],
    "what one does not want is shared by the others": [
      { agents: HUNDRED, frameworks: [...SMALL_AND_LARGE, wants("c", "cpus:4", { tasks: 400 })] },
      [2400, 300, 400],
    ],
    "what a limit leaves is shared by the others": [
      {
        agents: HUNDRED,
        roles: { c: { limits: "cpus:1600" } },
        frameworks: [...SMALL_AND_LARGE, wants("c", "cpus:4")],
      },
      [2400, 300, 400],
    ],
    "a parent's limit is shared by its sub-roles": [
      {
        agents: HUNDRED,
        roles: { p: { limits: "cpus:1600" } },
        frameworks: [wants("p/a", "cpus:1"), wants("p/b", "cpus:8")],
      },
      [800, 100],
    ],
    "a nested guarantee above the fair share is met, and the rest is shared": [
      {
        agents: HUNDRED,
        roles: { "c/x": { guarantees: "cpus:4800" } },
        frameworks: [...SMALL_AND_LARGE, wants("c/x", "cpus:4"), wants("c/y", "cpus:1")],
      },
      [800, 100, 1200, 0],
    ],
    "a guarantee is served before others take what its tasks need with it": [
      {
        agents: [agents(10, "cpus:8;fpga:1")],
        roles: { b: { guarantees: "fpga:8" } },
        frameworks: [wants("a", "cpus:1"), wants("b", "cpus:8;fpga:1")],
      },
      [16, 8],
    ],
    "a reservation counts towards its role's share": [
      {
        agents: [agents(80, "cpus:64;mem:256GiB"), agents(20, "cpus(a):64;mem(a):256GiB", "own")],
        frameworks: SMALL_AND_LARGE,
      },
      [3200, 400],
    ],
    "a role at its limit still uses its reservation": [
      {
        agents: [agents(4, "cpus:8"), agents(2, "cpus:8;cpus(a):4", "own")],
        roles: { a: { limits: "cpus:8" } },
        frameworks: [wants("a", "cpus:1"), wants("b", "cpus:1")],
      },
      [8, 48],
    ],
    "large agents are left to the tasks that fit no others": [
      {
        options: { agentOrder: "joined" },
        agents: [agents(10, "cpus:64", "large"), agents(80, "cpus:8", "small")],
        frameworks: [wants("a", "cpus:1"), wants("b", "cpus:32")],
      },
      [640, 20],
    ],
    "a few agents are left to the framework that may use no others": [
      {
        options: { agentOrder: "joined" },
        agents: [agents(10, "cpus:8", "few"), agents(30, "cpus:8", "many")],
        frameworks: [
          wants("a", "cpus:1", only("few")),
          wants("b", "cpus:1"),
          wants("c", "cpus:2", only("many")),
          wants("d", "cpus:4", only("many")),
        ],
      },
      [80, 80, 40, 20],
    ],
    "an excluded resource is no part of a share": [
      {
        options: { fairnessExcludes: ["fpga"] },
        agents: [agents(10, "cpus:8;fpga:4")],
        frameworks: [wants("a", "cpus:1;fpga:1"), wants("b", "cpus:1")],
      },
      [40, 40],
    ],
  }),
)("%s", async (_, [description, expected]) => {
  expect(await launched(description)).toEqual(expected);
});

const between = (min, max) => fc.integer({ min, max });
const sized = (min, max) => fc.record({ cpus: between(min, max), mem: between(min, max) });
const role = (more) =>
  fc.record({ weight: fc.constantFrom(0.5, 1, 2, 3), limits: sized(60, 200), ...more }, { requiredKeys: [] });
const topRole = role({ guarantees: fc.record({ cpus: between(0, 60) }) });

const randomCluster = fc.record({
  agents: fc.tuple(fc.record({ id: fc.constant("n"), count: between(1, 12), resources: sized(8, 100) })),
  roles: fc.record({ a: topRole, b: topRole, c: topRole, "a/x": role(), "a/y": role(), "a/y/z": role() }),
  frameworks: fc
    .array(
      fc.record({
        roles: fc.tuple(fc.constantFrom("a", "a/x", "a/y", "a/y/z", "b", "c")),
        task: sized(1, 12),
        tasks: fc.oneof(between(0, 30), fc.constant(1000)),
      }),
      { minLength: 2, maxLength: 7 },
    )
    .map((frameworks) => frameworks.map((framework, index) => ({ id: `f${index}`, ...framework }))),
});

test("on random clusters, each framework launches what plain progressive filling gives it", async () => {
  const property = fc.asyncProperty(randomCluster, async (cluster) => {
    expect(await launched(cluster)).toEqual(fillProgressively(cluster));
  });
  const { FAIRLOT_TEST_SEED: seed = 1, FAIRLOT_TEST_RUNS_FACTOR: factor = 1 } = process.env;
  await fc.assert(property, { seed: Number(seed), numRuns: Math.ceil(150 * factor) });
});
