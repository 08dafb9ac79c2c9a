import { statfsSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ownAllowance } from "../../dist/runtime/agent/cgroups/allowance.js";
import { cpu } from "../../dist/runtime/agent/cgroups/cpu.js";
import { Group } from "../../dist/runtime/agent/cgroups/group.js";
import { findHierarchies } from "../../dist/runtime/agent/cgroups/hierarchies.js";
import { sampleMemory } from "../../dist/runtime/agent/cgroups/memory.js";
import {
  AWAIT_RELEASE,
  HOG,
  agentCgroups,
  cgroupOf,
  hierarchyOf,
  linesOf,
  openAgent,
  read,
  release,
  scratch,
  testWith,
  until,
} from "../support/agents.js";

const OOM = { state: "TASK_FAILED", reason: "REASON_CONTAINER_LIMITATION_MEMORY" };
const TMPFS = 0x01021994;
const VAST = "cpus:1000000000;mem:1000000;gpus:0";

/** Read from outside, since a task with a tiny quota takes long to say anything. */
async function cgroupOfNewTask({ start, workDir }, resources, controller) {
  const task = await start(["sleep", "600"], { resources });
  expect(task.state).toBe("TASK_RUNNING");
  const root = agentCgroups(workDir).find(({ path }) => dirname(path) === hierarchyOf(controller).own);
  return root.child(basename(dirname(task.sandboxPath)));
}

testWith("memory")("a task that passes its memory limit is killed, and told why", async () => {
  const { run } = await openAgent();
  const result = await run(`exec ${HOG}`, { resources: "cpus:1;mem:48" });
  expect(result).toMatchObject({ ...OOM, exitCode: 137 });
  expect(result.message).toContain("48 MiB");
  expect(result.usage.oomKills).toBeGreaterThan(0);
  expect((await run(HOG, { resources: "cpus:1;mem:300" })).state).toBe("TASK_FINISHED");
});

testWith("memory")("an OOM kill is reported though the shell would exit with 0", async () => {
  const { run } = await openAgent();
  expect(await run(`${HOG}; exit 0`, { resources: "cpus:1;mem:48" })).toMatchObject(OOM);
});

testWith("memory")("an OOM kill ends the rest of the task", async () => {
  const { run } = await openAgent();
  expect(await run(`${HOG}; sleep 600`, { resources: "cpus:1;mem:48" })).toMatchObject(OOM);
});

testWith("memory")("a memory limit is at least 32 MiB, and swap adds nothing to it", async () => {
  const group = await cgroupOfNewTask(await openAgent(), "mem:0.5", "memory");
  const [limit, swap, noSwap] =
    group.version === 1
      ? ["memory.limit_in_bytes", "memory.memsw.limit_in_bytes", 32 << 20]
      : ["memory.max", "memory.swap.max", 0];
  expect(group.number(limit)).toBe(32 << 20);
  // A kernel without swap has no such file.
  expect([noSwap, undefined]).toContain(group.number(swap));
});

testWith("cpu")("a task is throttled to its cpus", async () => {
  const { start } = await openAgent();
  const task = await start("while :; do :; done", { resources: "cpus:0.1" });
  await until(() => task.usage().throttledSeconds > 0 && task.usage().cpuSeconds > 0.2);
  const { usage } = await task.kill({ graceSeconds: 0 });
  // Load can only lower this share.
  expect(usage.cpuSeconds / usage.wallSeconds).toBeLessThan(0.5);
});

for (const [cpus, shares, weight, quota] of [
  [2, 2048, 200, 200_000],
  [0.07, 72, 7, 7000],
  [0.001, 2, 1, 1000],
  [300, 262_144, 10_000, 30_000_000],
  [1_000_000_000, 262_144, 10_000, 2 ** 44 - 1],
]) {
  testWith("cpu")(`cpus:${cpus} gives a weight and a quota that the kernel takes`, async () => {
    const opened = await openAgent({ resources: VAST });
    const group = await cgroupOfNewTask(opened, `cpus:${cpus}`, "cpu");
    if (group.version === 2) {
      expect([group.number("cpu.weight"), group.read("cpu.max")]).toEqual([weight, `${quota} 100000`]);
    } else {
      // v1 takes no more than an ancestor has.
      const fits = quota / 100_000 <= ownAllowance(cpu, findHierarchies());
      expect([group.number("cpu.shares"), group.number("cpu.cfs_quota_us")]).toEqual([shares, fits ? quota : -1]);
    }
  });
}

testWith("cpu")("cpuQuota: false leaves only the weight", async () => {
  const group = await cgroupOfNewTask(await openAgent({ cpuQuota: false }), "cpus:0.5", "cpu");
  const files = group.version === 1 ? ["cpu.shares", "cpu.cfs_quota_us"] : ["cpu.weight", "cpu.max"];
  expect(files.map((file) => group.read(file))).toEqual(group.version === 1 ? ["512", "-1"] : ["50", "max 100000"]);
});

testWith("pids")("a task cannot fork past maxProcesses", async () => {
  const { run } = await openAgent();
  const result = await run("for i in 1 2 3 4 5 6; do sleep 600 & echo $i; done", { maxProcesses: 4 });
  expect(result).toMatchObject({ state: "TASK_FAILED", stdout: "1\n2\n3\n" });
  expect(result.message).toContain("maxProcesses");
  expect(result.usage.refusedForks).toBeGreaterThan(0);
  expect((await run(["true"], { maxProcesses: 1 })).state).toBe("TASK_FINISHED");
});

testWith("pids")("a task cannot raise the agent's maxProcesses, and Infinity is no limit", async () => {
  for (const [ofAgent, ofTask, written] of [
    [10, 1000, "10"],
    [Infinity, 2 ** 31, "max"],
  ]) {
    const { start } = await openAgent({ maxProcesses: ofAgent });
    const [pid] = await linesOf(await start("echo $$; exec sleep 600", { maxProcesses: ofTask }));
    expect(cgroupOf(pid, "pids").read("pids.max")).toBe(written);
  }
});

testWith("memory", "pids")("usage is that of all the task's processes, and stays after its end", async () => {
  const { start } = await openAgent();
  const task = await start(`${HOG}; sleep 600 & sleep 600 & echo; wait`, { resources: "cpus:1;mem:300" });
  await linesOf(task);
  expect(task.usage()).toMatchObject({ processes: 3, oomKills: 0, refusedForks: 0 });
  expect(task.usage().memoryMiB).toBeLessThan(100);
  const { usage } = await task.kill();
  expect(usage.cpuSeconds).toBeGreaterThan(0);
  expect(usage.wallSeconds).toBeGreaterThan(0);
  // The peak of so short a spike is an estimate.
  expect(usage.peakMemoryMiB).toBeGreaterThan(150);
  expect(task.usage()).toEqual(usage);
});

testWith("memory")("the page cache is no part of a task's memory", async ({ skip }) => {
  const { start, workDir } = await openAgent();
  if (statfsSync(workDir).type === TMPFS) skip("its files would be memory");
  const write = "dd if=/dev/zero of=file bs=64k count=1600 2>/dev/null";
  const task = await start(`${write}; rm file; ${write}; echo; ${AWAIT_RELEASE}`, { resources: "cpus:2;mem:300" });
  await linesOf(task);
  expect(task.usage().memoryMiB).toBeLessThan(20);
  release(task);
  expect((await task.finished).usage.peakMemoryMiB).toBeLessThan(20);
});

test.for([
  [1, "total_rss 8388608\ntotal_shmem 2097152\ntotal_pgfault 5120", "usage_in_bytes", "max_usage_in_bytes"],
  [2, "anon 8388608\nfile 94371840\nshmem 2097152\npgfault 2560\nthp_fault_alloc 5", "current", "peak"],
])("memory is read from the files of cgroup v%i", ([version, stat, used, peak]) => {
  const folder = scratch();
  for (const [name, text] of Object.entries({ stat, [used]: 100 * 2 ** 20, [peak]: 150 * 2 ** 20 })) {
    writeFileSync(join(folder, `memory.${name}`), `${text}\n`);
  }
  expect(sampleMemory(new Group(folder, version))).toEqual({ own: 10, cache: 90, kernelPeak: 150, faulted: 20 });
});

test("a task has 30 seconds' grace by default", async () => {
  const { start } = await openAgent({ graceSeconds: undefined });
  const { stdoutPath } = await start(["true"]);
  expect(read(join(stdoutPath, "../journal"))).toContain('"graceSeconds":30');
});
