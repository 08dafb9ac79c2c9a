import { expect, test } from "vitest";
import { FOREVER, openAgent, taskCgroupNames, withGpus } from "../support/agents.js";

const [INVALID, LACKING] = ["REASON_TASK_INVALID", "REASON_INSUFFICIENT_RESOURCES"];

test.for([
  ["a fractional gpus", { resources: "gpus:0.5" }, INVALID],
  ["gpus that are a thousandth over", { resources: "gpus:1.001" }, INVALID],
  ["no resources", { resources: "" }, INVALID],
  ["resources left out", { resources: undefined }, INVALID],
  ["resources that make no sense", { resources: "cpus:-1" }, INVALID],
  ["both gpus and a share", { resources: "gpus:1", gpuShare: 0.5 }, INVALID],
  ["a share above 1", { gpuShare: 1.5 }, INVALID],
  ["too few gpuIndices", { resources: "gpus:2", gpuIndices: [0] }, INVALID],
  ["a GPU twice", { resources: "gpus:2", gpuIndices: [0, 0] }, INVALID],
  ["a missing cwd", { cwd: "/no/such/place" }, INVALID],
  ["a cwd beneath a file", { cwd: "/dev/null/x" }, INVALID],
  ["too many cpus", { resources: "cpus:1001" }, LACKING],
  ["an unknown resource", { resources: "fpgas:1" }, LACKING],
  ["a port that is not offered", { resources: "ports:[80-80]" }, LACKING],
  ["a GPU that is not there", { resources: "gpus:1", gpuIndices: [2] }, LACKING],
  ["arguments too long for the system", { command: ["true", "x".repeat(4 << 20)] }, "REASON_LAUNCH_FAILED"],
])("a task with %s ends with TASK_ERROR, and holds nothing", async ([, spec, reason]) => {
  const { agent, run, workDir } = await openAgent(withGpus(0, 1));
  expect(await run(["true"], spec)).toMatchObject({ state: "TASK_ERROR", reason, message: expect.any(String) });
  expect(taskCgroupNames(workDir)).toEqual([]);
  expect((await run(["true"], { resources: agent.info.resources })).state).toBe("TASK_FINISHED");
});

test("an id and resources are taken until the task's end", async () => {
  const { start, run } = await openAgent();
  const [id, resources] = ["one", "cpus:600;ports:[31000-31001]"];
  const task = await start(FOREVER, { id, resources });
  expect((await run(["true"], { id })).reason).toBe(INVALID);
  expect((await run(["true"], { resources: "cpus:600" })).reason).toBe(LACKING);
  expect((await run(["true"], { resources: "ports:[31001-31002]" })).reason).toBe(LACKING);
  expect((await task.kill()).state).toBe("TASK_KILLED");
  expect((await run(["true"], { id, resources })).state).toBe("TASK_FINISHED");
});

test.for([
  { id: "" },
  { command: "echo hello" },
  { command: [] },
  { command: ["-c"] },
  { command: ["echo", "a\0b"] },
  { env: { "A;B": "1" } },
  { env: { A: 1 } },
  { env: { CUDA_VISIBLE_DEVICES: "0" } },
  { timeoutSeconds: 0 },
  { graceSeconds: -1 },
  { maxProcesses: 0 },
  { timeout: 5 },
])("a launch with %j is a bad call", async (spec) => {
  const { start } = await openAgent();
  await expect(start(["true"], spec)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});

test.for([
  { workDir: "" },
  { isolation: "docker" },
  { perfEvents: ["a,b"] },
  { perfEvents: ["--help"] },
  { perfEvents: ["task-clock"], perfIntervalSeconds: 1, perfDurationSeconds: 2 },
  { keepFinishedSeconds: -1 },
  { workdir: "x" },
])("an agent with %j is refused", async (options) => {
  await expect(openAgent(options)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});
