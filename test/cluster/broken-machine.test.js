import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { allRun, setUp, until } from "../support/clusters.js";
import { hasEtcd } from "../support/etcd.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

/** It fails on the agent "a" alone. */
const PICKY = "case $FAIRLOT_SANDBOX in */a/tasks/*) exit 1;; esac";

describe("a retry", { concurrent: true }, () => {
  it.for([false, true])("waits twice as long each time (gang: %s)", async (gang, context) => {
    const { open, script } = setUp({}, context);
    const job = await (await open()).submit(script("exit 1", { gang, retries: 2, retryDelaySeconds: 0.3 }));
    const [task] = (await job.finished).tasks;
    const [first, second] = task.earlier;
    expect(second.startedAt - first.finishedAt).toBeGreaterThanOrEqual(300);
    expect(task.startedAt - second.finishedAt).toBeGreaterThanOrEqual(600);
  });

  it("says that it waits, also after a restart, and can be killed meanwhile", async (context) => {
    const { open, script } = setUp({}, context);
    const first = await open();
    const job = await first.submit(script("exit 1", { id: "j", retries: 1, retryDelaySeconds: 3600 }));
    await until(() => job.tasks[0].attempt === 2);
    await first.close();
    const again = (await open()).job("j");
    expect(await again.explain()).toMatchObject([{ code: "RETRY_DELAY" }]);
    expect((await again.kill()).state).toBe("JOB_KILLED");
  });
});

describe.skipIf(!hasEtcd)("a broken machine", { concurrent: true }, () => {
  it("is avoided by a job that fails there, until there is no other", async (context) => {
    const { open, script, signal } = await setUpOnEtcd(context);
    const cluster = await open({ id: "b" });
    await allRun(await cluster.submit(script("await go", { count: 4 })));
    await open({ id: "a" });
    const sweep = await cluster.submit(script(PICKY, { count: 12, retries: 1 }));
    await until(() => sweep.tasks.filter(({ attempt }) => attempt === 2).length >= 4);
    expect((await sweep.explain()).map(({ code }) => code)).toContain("AVOIDS_AGENTS");
    signal("go");
    const { state, tasks } = await sweep.finished;
    expect([state, tasks.flatMap(({ earlier }) => earlier).length]).toEqual(["JOB_FINISHED", 4]);

    await allRun(
      await cluster.submit(
        script("await never", { count: 4, constraints: [[{ attribute: "fairlot.agent", equals: "b" }]] }),
      ),
    );
    const lone = await cluster.submit(script(PICKY, { retries: 1 }));
    await until(() => lone.tasks[0].attempt === 2);
    await cluster.drain("b");
    expect((await lone.finished).tasks).toMatchObject([{ attempt: 2, agentId: "a" }]);
  });

  it("on which nothing can start is drained, at no cost in retries, until it is mended", async (context) => {
    const { open, script, folder, hasWarned } = await setUpOnEtcd(context);
    const cluster = await open({ id: "a" });
    const bad = await cluster.submit(script("true", { cwd: "/no/such/folder", count: 8 }));
    expect([(await bad.finished).state, cluster.agents()[0].state]).toEqual(["JOB_FAILED", "ready"]);
    const tasks = join(folder, "a", "tasks");
    renameSync(tasks, `${tasks}.kept`);
    writeFileSync(tasks, "");
    const sweep = await cluster.submit(script("true", { count: 8, requeue: false }));
    await until(() => cluster.agents()[0].state === "drained" && hasWarned("AGENT_BROKEN"));
    expect(cluster.agents()[0].fault).toMatch(/^nothing can start on it: ENOTDIR/);
    expect(await until(() => sweep.tasks[0].earlier[0])).toMatchObject({ reason: "REASON_AGENT_BROKEN" });
    rmSync(tasks);
    renameSync(`${tasks}.kept`, tasks);
    expect([(await sweep.finished).state, cluster.agents()[0].state]).toEqual(["JOB_FINISHED", "ready"]);
  });
});

describe.skipIf(!hasEtcd)("a machine that lacks a mount", { concurrent: true }, () => {
  /** Each agent has its own `mount`, three folders above its sandboxes, and only that of "good" has the program. */
  async function setUpMounts(context, ids, mode = 0o555) {
    const tools = await setUpOnEtcd(context);
    const cluster = await tools.open({ id: "good" });
    for (const id of ids) await tools.open({ id });
    await until(() => cluster.agents().filter(({ state }) => state === "ready").length === ids.length + 1);
    const mountOf = (id) => join(tools.folder, id, "mount");
    const mend = (id) => (rmSync(mountOf(id), { recursive: true, force: true }), symlinkSync("/bin", mountOf(id)));
    for (const id of ids) (mkdirSync(mountOf(id)), chmodSync(mountOf(id), mode));
    mend("good");
    const run = async (fields) => (await cluster.submit({ resources: "cpus:1", ...fields })).finished;
    return {
      ...{ ...tools, cluster, mend },
      /** It has a task on each agent. */
      sweep: (user, name = "sh") =>
        run({ user, command: [`../../../mount/${name}`, "-c", ":"], resources: "cpus:4", count: ids.length + 1 }),
      runOn: (id) => run({ command: ["true"], constraints: [[{ attribute: "fairlot.agent", equals: id }]] }),
      // A fault is stored before the end of the job that proves it.
      faulty: () => cluster.agents().flatMap(({ id, fault }) => (fault ? id : [])),
    };
  }

  it("is drained once two users' jobs fail only there, until the mount is back", async (context) => {
    const { cluster, sweep, faulty, mend, hasWarned } = await setUpMounts(context, ["a"]);
    for (const user of ["ann", "ann", "ann"]) await sweep(user);
    await sweep("bob", "absent-everywhere");
    expect(faulty()).toEqual([]);
    const { tasks } = await sweep("bob");
    expect(JSON.stringify(tasks)).not.toMatch(/lacksMount|missingPaths/);
    await until(() => hasWarned("AGENT_BROKEN", /mounts/));
    expect(cluster.agents().find(({ id }) => id === "a")).toMatchObject({
      state: "drained",
      fault: expect.stringContaining("mount"),
    });
    expect((await sweep("ann")).state).toBe("JOB_FINISHED");
    mend("a");
    await until(() => faulty().length === 0);
    expect((await sweep("ann")).state).toBe("JOB_FINISHED");
  });

  it("is not drained while other tasks start there", async (context) => {
    const { sweep, runOn, faulty } = await setUpMounts(context, ["a"]);
    await sweep("ann");
    await runOn("a");
    await sweep("bob");
    expect(faulty()).toEqual([]);
  });

  it("is not drained for what users keep in a folder like /tmp", async (context) => {
    const { sweep, faulty } = await setUpMounts(context, ["a"], 0o1777);
    for (const user of ["ann", "bob"]) expect((await sweep(user)).state).toBe("JOB_FAILED");
    expect(faulty()).toEqual([]);
  });

  it("is drained only while half of the agents stay", async (context) => {
    const { sweep, faulty } = await setUpMounts(context, ["a", "b", "c"]);
    for (const user of ["ann", "bob", "eve"]) await sweep(user);
    expect(faulty()).toHaveLength(2);
  });
});
