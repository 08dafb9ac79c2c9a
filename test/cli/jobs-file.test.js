import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readJobsFile } from "../../dist/cli/run/jobs-file.js";
import { scratchFile } from "../files/scratch.js";
import { session } from "./session.js";

const GOOD = 'jobs:\n  - { id: a, queue: x, resources: "cpus:1", command: [touch, ran] }\n';
const second = (...lines) =>
  `queues: { x: {}, y: { maximumAllocation: "cpus:2" } }\n${GOOD}  - ${lines.join("\n    ")}\n`;
const SOUND = ["command: [true]", "resources: cpus:1", "queue: x"];

test.each([
  [second(...SOUND.slice(0, 2), "queue: z"), /:6: jobs\[1\]\.queue: .*"z".*choose from/],
  [second(...SOUND.slice(0, 2)), /:4: jobs\[1\]\.queue: .*choose from/],
  [second(...SOUND, "id: a"), /:7: jobs\[1\]\.id: there is already a job "a", from .*:3$/],
  [second("command: [true]", "resources: cpus:x"), /:5: jobs\[1\]\.resources: /],
  [second("command: [true]", "resources: gpus:0.5"), /:5: jobs\[1\]\.resources: .*gpuShare/],
  [second("command: [true]", "resources: cpus:3", "queue: y"), /:5: jobs\[1\]\.resources: the job wants cpus:3/],
  [second("command: [true]", "resources: cpu:1"), /:5: jobs\[1\]\.resources: .*"cpu"; did you mean cpus\?/],
  [second("command: [true]", "resources: { Memory: 1 }"), /:5: .*"Memory"; did you mean mem\?/],
  [second("command: [true]", "resources: cpus:1;ports:0.5"), /:5: jobs\[1\]\.resources: .*whole number/],
  [second("command: [true]"), /:4: jobs\[1\]\.resources: is missing/],
  [second("resources: cpus:1"), /:4: jobs\[1\]\.command: is missing; expected a list/],
  [second("resources: cpus:1", "command: []"), /:5: jobs\[1\]\.command: /],
  [second("command: make all"), /:4: jobs\[1\]\.command: .*\["make", "all"\], or \["sh", "-c", "make all"\]/],
  [second("command: a | b"), /\["program", "argument"\], or \["sh", "-c", "a \| b"\]/],
  [second(...SOUND, "count: 0"), /:7: jobs\[1\]\.count: count must be a whole number/],
  [second(...SOUND, "env:", "  A: 1", "  B-C: 2"), /:9: jobs\[1\]\.env\.B-C: /],
  [second(...SOUND, "cwd: absent"), /:7: jobs\[1\]\.cwd: there is no directory/],
  [second(...SOUND, "retry: 1"), /:7: jobs\[1\]\.retry: unknown key; .*retries/],
  [`${GOOD}agent:\n  id: n\n  isolation: full`, /:5: agent\.isolation: .*auto, cgroups, none/],
  [`${GOOD}calculator: memory`, /:3: calculator: /],
  ["jobs: []", /:1: jobs: there are none/],
])("a fault is told with its line and field: %#", async (content, message) => {
  await expect(readJobsFile(scratchFile("j.yaml", content))).rejects.toThrow(message);
});

test.each([
  [second(...SOUND, "id: a"), /^error: j\.yaml:7: .*\n$/],
  [`queues: { x: }\n${GOOD}agent: { gpuDevices: [999] }`, /^error: j\.yaml:4: agent: the GPU 999 .*\n$/m],
])("a fault starts nothing and leaves nothing: %#", async (content, message) => {
  const { fairlot, folder } = session({ "j.yaml": content });
  expect(await fairlot("run", "j.yaml")).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
  expect(readdirSync(folder)).toEqual(["j.yaml"]);
});

test("a name that looks like a slip is a resource if the agent states it", async () => {
  const content = 'agent: { resources: "cpu:1" }\njobs: [{ command: [true], resources: "cpu:1" }]';
  expect((await readJobsFile(scratchFile("j.yaml", content))).jobs).toMatchObject([{ resources: "cpu:1" }]);
});

test("JSON is read too, with numbers in quotes or as text", async () => {
  const file = scratchFile(
    "j.json",
    '{"jobs": [{"id": 1.50, "count": "2", "gpuShare": 0.5, "command": ["sleep", 1.0]}]}',
  );
  expect((await readJobsFile(file)).jobs).toMatchObject([{ id: "1.50", count: 2, command: ["sleep", "1.0"] }]);
});
