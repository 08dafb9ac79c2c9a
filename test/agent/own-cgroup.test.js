// Agents that are started in a cgroup of their own, as a service manager does it.
import { spawn } from "node:child_process";
import { chownSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import {
  HOG,
  NOBODY,
  PLENTY,
  cgroupIn,
  hierarchyOf,
  makeCgroups,
  newWorkDir,
  startChild,
  testWith,
} from "../support/agents.js";

const test = testWith("root", "cpu", "memory", "pids");

async function survey({ startAgent, read }, { options, hog }) {
  const warnings = [];
  const agent = await startAgent({ ...options, onWarning: ({ code }) => warnings.push(code) });
  const run = async (script) => {
    const task = await agent.launch({ id: "t", command: ["sh", "-c", script], resources: "cpus:1;mem:48" });
    return { ...(await task.finished), stdout: read(task.stdoutPath) };
  };
  const [plain, hogging] = [await run("(setsid sleep 600 &); cat /proc/self/cgroup"), await run(hog)];
  await agent.close();
  const { isolation } = agent.info;
  return { isolation, warnings, plain, hogging, cgroupsAtEnd: read("/proc/self/cgroup") };
}

test("an agent detects the limits of its own cgroup, works beneath it, and leaves it as it was", async () => {
  const [cpu, memory] = makeCgroups("cpu", "memory");
  if (cpu.version === 1) cpu.write("cpu.cfs_quota_us", 95_000);
  else cpu.write("cpu.max", "95000 100000");
  memory.write(memory.version === 1 ? "memory.limit_in_bytes" : "memory.max", "600M");
  const child = startChild(
    async ({ startAgent, read }, options) => {
      const agent = await startAgent(options);
      const { resources } = agent.info;
      const task = await agent.launch({ id: "t", command: ["cat", "/proc/self/cgroup"], resources });
      await task.finished;
      await agent.close();
      return { ...resources.quantities(), ofTask: read(task.stdoutPath), atEnd: read("/proc/self/cgroup") };
    },
    { workDir: newWorkDir(), resources: "gpus:0", isolation: "cgroups" },
    { cgroups: [cpu, memory] },
  );
  const { cpus, mem, ofTask, atEnd } = await child.returned();
  expect([cpus, mem]).toEqual([0.95, 300]);
  expect(cgroupIn(ofTask, "memory").path).toMatch(`${memory.path}/fairlot-`);
  expect(cgroupIn(atEnd, "memory").path).toBe(memory.path);
  expect([cpu.childNames(), memory.childNames(), memory.words("cgroup.subtree_control")]).toEqual([[], [], []]);
});

test("an unprivileged agent uses a v2 cgroup that is delegated to it", async ({ skip }) => {
  if (!hierarchyOf()) skip("it needs cgroup v2");
  const [[delegated], workDir] = [makeCgroups(undefined), newWorkDir()];
  for (const file of ["", "cgroup.procs", "cgroup.threads", "cgroup.subtree_control"]) {
    chownSync(`${delegated.path}/${file}`, NOBODY, NOBODY);
  }
  chownSync(workDir, NOBODY, NOBODY);
  const input = { options: { workDir, resources: PLENTY }, hog: HOG };
  const seen = await startChild(survey, input, { cgroups: [delegated], uid: NOBODY }).returned();
  expect(seen.plain.state).toBe("TASK_FINISHED");
  expect(cgroupIn(seen.plain.stdout).path).toMatch(`${delegated.path}/fairlot-`);
  expect(cgroupIn(seen.cgroupsAtEnd).path).toBe(delegated.path);
  expect([delegated.childNames(), delegated.pids()]).toEqual([[], []]);
  // On a hybrid host the limits are v1's, which is not delegated.
  expect([seen.isolation.enforced, seen.hogging.reason, seen.warnings]).toEqual(
    hierarchyOf("memory").version === 2
      ? [["cpu", "memory", "pids", "kill", "perf"], "REASON_CONTAINER_LIMITATION_MEMORY", []]
      : [expect.arrayContaining(["kill"]), undefined, ["ISOLATION_UNAVAILABLE"]],
  );
});

test("an agent that shares its v2 cgroup with another process says so, and moves nobody", async ({ skip }) => {
  if (hierarchyOf("memory").version === 1) skip("it needs pure cgroup v2");
  const [shared] = makeCgroups("memory");
  const other = spawn("sleep", ["600"]);
  onTestFinished(() => other.kill("SIGKILL"));
  shared.write("cgroup.procs", other.pid);
  const input = { options: { workDir: newWorkDir(), resources: PLENTY }, hog: "true" };
  const { isolation, warnings, plain } = await startChild(survey, input, { cgroups: [shared] }).returned();
  expect([plain.state, warnings]).toEqual(["TASK_FINISHED", ["ISOLATION_UNAVAILABLE"]]);
  expect(isolation.missing).toContainEqual({
    feature: "memory",
    cause: expect.stringContaining("other processes share"),
    mend: expect.stringContaining("Delegate=yes"),
  });
  expect([shared.childNames(), shared.pids()]).toEqual([[], [other.pid]]);
});
