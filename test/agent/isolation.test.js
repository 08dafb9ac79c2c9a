import { chmodSync, chownSync } from "node:fs";
import { expect, test } from "vitest";
import { NOBODY, PLENTY, newWorkDir, openAgent, scratch, startChild, testWith } from "../support/agents.js";

function asNobody(options, env) {
  const workDir = newWorkDir();
  chownSync(workDir, NOBODY, NOBODY);
  const body = async ({ startAgent }, options) => {
    const [warnings, states] = [[], []];
    const agent = await startAgent({ ...options, onWarning: (warning) => warnings.push(warning) }).catch((e) => e);
    if (agent instanceof Error) return { code: agent.code, message: agent.message };
    for (const id of ["a", "b"]) {
      const task = await agent.launch({ id, command: ["true"], resources: "cpus:0.1" });
      states.push((await task.finished).state);
    }
    await agent.close();
    return { isolation: agent.info.isolation, warnings, states };
  };
  return startChild(body, { workDir, resources: PLENTY, ...options }, { uid: NOBODY, env }).returned();
}

const BOTH_RAN = ["TASK_FINISHED", "TASK_FINISHED"];

testWith("root")("without rights, auto warns once and runs the tasks", async () => {
  const { isolation, warnings, states } = await asNobody({});
  expect([isolation.mode, isolation.enforced, states]).toEqual(["none", [], BOTH_RAN]);
  expect(isolation.missing).toContainEqual({ feature: "memory", cause: expect.any(String), mend: expect.any(String) });
  expect(warnings).toEqual([{ code: "ISOLATION_UNAVAILABLE", message: expect.stringContaining("cpu, memory, pids") }]);
});

testWith("root")("without rights, cgroups is refused", async () => {
  expect(await asNobody({ isolation: "cgroups" })).toMatchObject({ code: "ISOLATION_UNAVAILABLE" });
});

testWith("root")("without rights, none says nothing", async () => {
  expect(await asNobody({ isolation: "none" })).toEqual({
    isolation: { mode: "none", enforced: [], missing: [] },
    warnings: [],
    states: BOTH_RAN,
  });
});

testWith("root")("a folder on the PATH that the user cannot read does not pass for a broken program", async () => {
  const closed = scratch();
  chmodSync(closed, 0o700);
  const options = { isolation: "none", resources: "cpus:1", nvidiaSmi: "no-such-nvidia-smi" };
  const { warnings } = await asNobody(options, { PATH: `${closed}:${process.env.PATH}` });
  expect(warnings.filter(({ message }) => !message.includes("is missing"))).toEqual([]);
});

test("on a system without cgroups, auto warns once, and usage has only the time", async () => {
  const { run, warnings } = await openAgent({ hierarchies: [] });
  const { state, usage } = await run(["true"]);
  expect([state, Object.keys(usage)]).toEqual(["TASK_FINISHED", ["wallSeconds"]]);
  expect(warnings).toEqual([{ code: "ISOLATION_UNAVAILABLE", message: expect.stringContaining("needs Linux") }]);
});

testWith(
  "cpu",
  "memory",
  "pids",
  "kill",
)("with rights, auto says what it enforces, and does not warn", async () => {
  const { agent, warnings } = await openAgent();
  expect([agent.info.isolation.mode, warnings]).toEqual(["cgroups", []]);
});
