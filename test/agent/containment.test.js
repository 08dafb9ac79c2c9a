// A task is in its cgroups from its start, and leaves nothing at its end, on each kind of cgroups that there is here.
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describe, expect } from "vitest";
import { findHierarchies } from "../../dist/runtime/agent/cgroups/hierarchies.js";
import {
  AWAIT_RELEASE,
  agentCgroups,
  cgroupIn,
  isAlive,
  linesOf,
  openAgent,
  read,
  release,
  taskCgroupNames,
  testWith,
  until,
} from "../support/agents.js";

const ESCAPES = `(setsid sh -c 'trap "" TERM; (sleep 600 & echo $!); echo $$; exec sleep 600' &)`;
const v1 = findHierarchies().filter(({ version }) => version === 1);
const withCgroups = testWith("cpu", "memory", "pids", "kill");

describe.for([
  ["all hierarchies", findHierarchies()],
  ["v1 alone", v1],
  ["v1 without the freezer", v1.filter(({ controllers }) => !controllers.includes("freezer"))],
])("with %s", ([, hierarchies]) => {
  const test = (name, body) =>
    withCgroups(name, async ({ skip }) => {
      if (hierarchies.length === 0) skip("it needs cgroup v1");
      await body(await openAgent({ hierarchies }));
    });

  test("a task's first instruction runs in its cgroups", async ({ run }) => {
    const results = await Promise.all(Array.from({ length: 10 }, () => run(["cat", "/proc/self/cgroup"])));
    for (const { task, stdout } of results) {
      for (const controller of ["cpu", "memory", "pids"]) {
        expect(basename(cgroupIn(stdout, controller).path)).toBe(basename(dirname(task.sandboxPath)));
      }
    }
  });

  test("nothing is left after double forks and setsid", async ({ start, agent, workDir }) => {
    const task = await start(`${ESCAPES}; ${AWAIT_RELEASE}`);
    const pids = await linesOf(task, 2);
    expect(pids.map(isAlive)).toEqual([true, true]);
    release(task);
    const { state, usage } = await task.finished;
    expect([state, usage.cpuSeconds > 0]).toEqual(["TASK_FINISHED", true]);
    expect(taskCgroupNames(workDir)).toEqual([]);
    await until(() => !pids.some(isAlive));
    await agent.close();
    expect(agentCgroups(workDir).filter(({ path }) => existsSync(path))).toEqual([]);
  });

  test("processes that keep forking are all killed", async ({ start, workDir }) => {
    const forker = "setsid sh -c 'echo; while :; do (sleep 600 &); done' &";
    const task = await start(`${forker} ${forker} wait`, { maxProcesses: 200 });
    await linesOf(task, 2);
    await task.kill({ graceSeconds: 0 });
    expect(taskCgroupNames(workDir)).toEqual([]);
  });

  test("a child in a session of its own gets SIGTERM and the grace period", async ({ start }) => {
    const child = `trap 'echo stopping; ${AWAIT_RELEASE}; echo done; exit' TERM; echo ready; while :; do sleep 0.05; done`;
    const task = await start(["sh", "-c", 'setsid sh -c "$0" & wait', child]);
    await linesOf(task);
    const killed = task.kill({ graceSeconds: 600 });
    await linesOf(task, 2);
    release(task);
    expect((await killed).state).toBe("TASK_KILLED");
    expect(read(task.stdoutPath)).toBe("ready\nstopping\ndone\n");
  });
});

withCgroups("cgroups that a task has made are removed with its own", async () => {
  const { start, workDir } = await openAgent();
  const task = await start(`echo $$; ${AWAIT_RELEASE}`);
  const [pid] = await linesOf(task);
  for (const root of agentCgroups(workDir)) {
    for (const name of root.childNames()) {
      const inner = root.child(name).child("a/b");
      mkdirSync(inner.path, { recursive: true });
      inner.write("cgroup.procs", pid);
    }
  }
  await task.kill({ graceSeconds: 0 });
  expect(taskCgroupNames(workDir)).toEqual([]);
});

withCgroups("no id leads out of the agent's cgroup", async () => {
  const { run, workDir } = await openAgent({ isolation: "cgroups" });
  for (const id of ["../x", "..", "a\nb", "cgroup.procs", "/"]) {
    const { stdout } = await run(["cat", "/proc/self/cgroup"], { id });
    expect(agentCgroups(workDir).map(({ path }) => path)).toContain(dirname(cgroupIn(stdout, "memory").path));
  }
});

withCgroups("v1 alone kills through the freezer", async ({ skip }) => {
  if (v1.length === 0) skip("it needs cgroup v1");
  const { agent, run } = await openAgent({ hierarchies: v1 });
  expect(agent.info.isolation).toMatchObject({ version: "v1", enforced: expect.arrayContaining(["kill"]) });
  expect((await run(["cat", "/proc/self/cgroup"])).stdout).toMatch(/freezer[\w,]*:.*\/fairlot-/);
});
