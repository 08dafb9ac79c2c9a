import { renameSync, rmSync, writeFileSync } from "node:fs";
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
