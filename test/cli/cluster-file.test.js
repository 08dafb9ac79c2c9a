import { describe, expect, test } from "vitest";
import { readCluster } from "../../dist/cli/allocate/cluster.js";
import { allocateCommand } from "../../dist/cli/allocate/command.js";
import { scratchFile } from "../files/scratch.js";

const read = (content) => readCluster(scratchFile("c.yaml", content), []);
const allocate = (content, flags = {}) => allocateCommand(scratchFile("c.yaml", content), flags);

const AGENTS = "agents: [{ id: n, resources: 'cpus:4' }]\n";
const framework = (more) => `${AGENTS}frameworks:\n  - id: f\n    roles: [a]\n    task: cpus:1\n    tasks: 1\n${more}`;

test("numbers and booleans that stand for text keep their spelling", async () => {
  const { agents, roles } = await read(
    "agents: [{ id: 007, resources: { cpus: 1.50 }, attributes: { os: 22.10, ssd: True, __proto__: 1 } }]\nroles: { 1.0: }",
  );
  expect(agents[0].id).toBe("007");
  expect(agents[0].resources.toString()).toBe("cpus:1.5");
  expect(JSON.stringify(agents[0].attributes)).toBe('{"os":"22.10","ssd":"True","__proto__":"1"}');
  expect(roles[0].role).toBe("1.0");
});

test("anchors and merge keys work, however many entries share one", async () => {
  const copies = Array.from({ length: 500 }, (_, index) => `  - { <<: *big, id: n${index} }\n`);
  const { agents } = await read(`agents:\n  - &big { id: first, resources: "cpus:4" }\n${copies.join("")}`);
  expect(agents.map(({ resources }) => resources.get("cpus"))).toEqual(Array(501).fill(4));
});

test.each(
  Object.entries({
    "JSON with tabs": '{\n\t"agents": [\n\t\t{"id":"n","resources":{"cpus":4}}\n\t]\n}',
    "Mesos JSON": "agents: [{ id: n, resources: [{ name: cpus, type: SCALAR, scalar: { value: 4.0 } }] }]",
    "UTF-16 and CRLF": Buffer.from("\uFEFFagents:\r\n  - id: n\r\n    resources: cpus:4\r\n", "utf16le"),
    "empty sections": `${AGENTS}roles:\nframeworks:\noptions:\n`,
  }),
)("%s is read", async (_, content) => {
  const { agents } = await read(content);
  expect(agents.map(({ id, resources }) => `${id} ${resources}`)).toEqual(["n cpus:4"]);
});

describe("a fault names the file, line and field", () => {
  test.each([
    ["", "c.yaml: the file is empty"],
    ["- 1", "c.yaml:1: expected a mapping, not a list"],
    ["agents:\n  - id: n\n   resources: x", "c.yaml:3: not valid YAML or JSON"],
    [`${AGENTS}---\n${AGENTS}`, "c.yaml:2: not valid YAML or JSON: a second document"],
    [`${AGENTS}roles:\n  a: *big`, 'c.yaml:3: roles.a: there is no anchor "&big"'],
    [`${AGENTS}roles:\n  a:\n  a:`, "c.yaml:4: roles.a: is given twice"],
    [Buffer.from(`${AGENTS}roles: { é: }`, "latin1"), "c.yaml:2: this is not UTF-8 text"],
    ["roles: {}", "c.yaml:1: agents: there are none; list some, or add --agents FILE"],
    [
      `${AGENTS}framework: []`,
      "c.yaml:2: framework: unknown key; the keys here are options, agents, roles, frameworks",
    ],
    ["agents:\n  - id: n\n    resource: cpus:1", "c.yaml:3: agents[0].resource: unknown key"],
    ["agents:\n  - id: n", "c.yaml:2: agents[0].resources: is missing"],
    ["agents:\n  - id: n\n    resources: cpus:many", /c.yaml:3: agents\[0\].resources: .*"many"/],
    ["agents:\n  - id: n\n    resources: cpus:1\n    count: 1.5", "c.yaml:4: agents[0].count: must be a whole number"],
    [
      "agents:\n  - { id: n, count: 2, resources: 'cpus:1' }\n  - { id: n-1, resources: 'cpus:1' }",
      /c.yaml:3: agents\[1\].id: there is already an agent "n-1", from .*c.yaml:2/,
    ],
    [`${AGENTS}options:\n  agentOrder: random`, "c.yaml:3: options.agentOrder: expected one of shuffled, joined, not"],
    [`${AGENTS}roles:\n  a//b:\n    weight: 2`, /c.yaml:3: roles.a\/\/b: .*a\/\/b/],
    [`${AGENTS}roles:\n  a:\n    weight: 0`, "c.yaml:4: roles.a.weight: "],
    [`${AGENTS}roles:\n  a:\n    guarantees: cpus:1\n    limits: cpus`, "c.yaml:5: roles.a.limits: "],
    [`${AGENTS}roles:\n  a:\n    guarantees: cpus\n    limits: cpus:1`, "c.yaml:4: roles.a.guarantees: "],
    [`${AGENTS}roles:\n  a:\n    guarantees: cpus:2\n    limits: cpus:1`, /c.yaml:3: roles.a: .*limit/],
    [framework("").replace("[a]", "['a b']"), /c.yaml:4: frameworks\[0\].roles: .*a b/],
    [framework("").replace("[a]", "[]"), "c.yaml:4: frameworks[0].roles: needs at least one role"],
    [framework("").replace("cpus:1", "gpus:0.5"), "c.yaml:5: frameworks[0].task: gpus must be a whole number"],
    [framework("").replace("cpus:1", "cpus:0"), "c.yaml:5: frameworks[0].task: a task must ask for something"],
    [framework("").replace("tasks: 1", "tasks: lots"), 'c.yaml:6: frameworks[0].tasks: expected a number, not "lots"'],
    [framework("").replace("tasks: 1", ""), "c.yaml:3: frameworks[0].tasks: is missing"],
    [framework("    tasksPerOffer: 0"), "c.yaml:7: frameworks[0].tasksPerOffer: must be a whole number from 1"],
    [framework("    capabilities: [GPU]"), "c.yaml:7: frameworks[0].capabilities[0]: expected one of GPU_RESOURCES"],
    [
      framework("    constraints:\n      - attribute: x"),
      "c.yaml:8: frameworks[0].constraints[0]: needs one of equals",
    ],
    [framework("    constraints: [{ attribute: x, is: y }]"), "c.yaml:7: frameworks[0].constraints[0].is: unknown key"],
    [framework("    constraints: [{ attribute: x, matches: '(' }]"), "c.yaml:7: frameworks[0].constraints: "],
    [framework("  - { id: f, roles: b, task: 'cpus:1', tasks: 1 }"), "c.yaml:7: frameworks[1].id: "],
  ])("%#: %j", async (content, message) => {
    await expect(allocate(content)).rejects.toThrow(message);
  });

  test("also in a file of machines", async () => {
    const agents = [scratchFile("m.csv", "id,cpus\nm,1\nn,1\n")];
    await expect(allocate(AGENTS, { agents })).rejects.toThrow(/m.csv:3: id: .* agent "n", from .*c.yaml:1/);
  });
});

describe("limits", () => {
  test("on the file's size", async () => {
    await expect(read(`${AGENTS}#${" ".repeat(2 ** 23)}`)).rejects.toThrow("over the limit of 8 MiB");
  });

  test("on agents, over all entries", async () => {
    const entry = (id) => `  - { id: ${id}, count: 600000, resources: "cpus:1" }\n`;
    await expect(read(`agents:\n${entry("a")}${entry("b")}`)).rejects.toThrow(
      "c.yaml:3: agents[1].count: this takes the cluster over the limit of 1000000 agents",
    );
  });

  test("on the tasks that could launch, not on those asked for", async () => {
    const greedy = framework("").replace("tasks: 1", "tasks: 1000000000");
    expect(JSON.parse(await allocate(greedy, { json: true })).frameworks.f).toEqual({
      launched: 4,
      pending: 999999996,
    });
    await expect(allocate(greedy.replace("cpus:4", "cpus:5000001"))).rejects.toThrow(
      "c.yaml:6: frameworks[0].tasks: the cluster may have room for over 5000000",
    );
  });
});
