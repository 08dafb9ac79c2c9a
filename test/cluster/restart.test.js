import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { allRun, setUp, statesOf, until } from "../support/clusters.js";

describe("after a close", () => {
  it("a job runs whose queue's names end in backslashes, under the path that releases have stored", async () => {
    const { open, script } = setUp({ queues: { "corp\\": { queues: { "ada\\": {} } } } });
    const first = await open();
    const job = await first.submit(script("true", { id: "job", queue: "corp\\.ada\\", hold: true }));
    expect(job.queue).toBe("root.corp\\.ada\\");
    await first.close();
    const found = (await open()).job("job");
    await found.release();
    expect((await found.finished).state).toBe("JOB_FINISHED");
  });

  it("running tasks are found, and waiting jobs keep their order", async () => {
    const { open, script, signal, lines } = setUp({ agent: { resources: "cpus:1;mem:1024;gpus:0" } });
    const first = await open();
    const job = await first.submit(script("echo z >>ran; await go; exit 4", { id: "z" }));
    await allRun(job);
    for (const id of ["m", "a", "q"]) await first.submit(script(`echo ${id} >>ran`, { id }));
    await first.close();
    expect((await job.finished).state).toBe("JOB_RUNNING");

    const second = await open();
    expect(
      second
        .jobs()
        .map(({ id, state }) => `${id} ${state.slice(4)}`)
        .join(),
    ).toBe("z RUNNING,m PENDING,a PENDING,q PENDING");
    signal("go");
    await second.job("q").finished;
    expect([lines("ran"), second.job("z").tasks[0].exitCode]).toEqual([["z", "m", "a", "q"], 4]);
  });

  it("a job has ended when its last task did, and is kept from when that is known", async () => {
    const { open, script, signal, lines } = setUp();
    const first = await open();
    await allRun(await first.submit(script("echo $PPID >parent; await go", { id: "j" })));
    await first.close();
    const parent = await until(() => lines("parent")[0]);
    signal("go");
    await until(() => !/^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", parent], { encoding: "utf8" }).stdout));
    const reopenedAt = Date.now();
    const second = await open();
    const job = second.job("j");
    const { tasks } = await job.finished;
    expect([job.finishedAt, job.finishedAt <= reopenedAt]).toEqual([tasks[0].finishedAt, true]);
    let outcome;
    second.store.follow("jobs/j/outcome", ([change]) => (outcome = change.value))();
    expect(outcome.recordedAt).toBeGreaterThanOrEqual(reopenedAt);
  });

  it("with kill, nothing is left to run", async () => {
    const { open, script } = setUp();
    const first = await open();
    await first.submit(script("await never", { count: 9 }));
    await first.close({ kill: true });
    expect((await open()).jobs().map(({ state }) => state)).toEqual(["JOB_KILLED"]);
  });

  it("jobs that were accepted stay so under stricter settings, on a smaller machine", async () => {
    const { open, script, signal } = setUp();
    const first = await open({ queues: { default: {} } });
    for (const id of ["a", "b"]) {
      await allRun(
        await first.submit(script("await go; [ $FAIRLOT_ATTEMPT = 2 ]", { id, resources: "cpus:2", retries: 1 })),
      );
    }
    await first.close();
    const second = await open({
      ...{ queues: { default: { stopped: true, maxApplications: 1 } }, maximumAllocation: "cpus:1" },
      agent: { resources: "cpus:2;gpus:0" },
    });
    signal("go");
    const results = await Promise.all(second.jobs().map(({ finished }) => finished));
    expect(results).toMatchObject(Array(2).fill({ state: "JOB_FINISHED", tasks: [{ attempt: 2 }] }));
    await expect(second.submit(script("true"))).rejects.toMatchObject({ code: expect.stringMatching(/STOPPED/) });
  });

  it("settings without an open job's queue are refused, and nothing is lost", async () => {
    const { open, script } = setUp();
    const first = await open({ queues: { old: {} }, agent: false });
    await first.submit(script("true", { id: "kept" }));
    await first.close();
    await expect(open({ queues: { new: {} } })).rejects.toThrow(/"kept" has not ended, and needs its queue.*old/);
    expect((await (await open({ queues: { old: {} } })).job("kept").finished).state).toBe("JOB_FINISHED");
  });
});

describe("after SIGKILL", () => {
  it("a task that ended meanwhile has its exit code", async () => {
    const { open, openElsewhere, script, signal, lines } = setUp();
    const job = script("echo >>started; await go; echo >>ended; exit 5", { id: "a" });
    const other = openElsewhere(`await cluster.submit(${JSON.stringify(job)})`);
    await until(() => lines("started").length > 0);
    await other.kill();
    signal("go");
    await until(() => lines("ended").length > 0);
    expect((await (await open()).job("a").finished).tasks).toMatchObject([{ exitCode: 5, attempt: 1 }]);
  });

  it("at any moment of a stream, no acknowledged job is lost, and no attempt runs twice", async () => {
    const { open, openElsewhere, script, lines } = setUp();
    const job = script("echo $FAIRLOT_TASK_ID >>attempts; [ $FAIRLOT_ATTEMPT != 1 ]", { retries: 1, count: 2 });
    const acknowledged = [];
    for (let round = 0; round < 8; round++) {
      const other = openElsewhere(`for (let n = 0; ; n++) {
        console.log((await cluster.submit({ ...${JSON.stringify(job)}, gang: n % 2 === 0 })).id);
        await new Promise((resolve) => setTimeout(resolve, 10));
      }`);
      await until(() => other.lines().length > 0);
      await sleep(round * 23);
      await other.kill();
      acknowledged.push(...other.lines());
    }
    const cluster = await open();
    const results = await Promise.all(acknowledged.map((id) => cluster.job(id).finished));
    expect(new Set(results.flatMap(statesOf))).toEqual(new Set(["TASK_FINISHED"]));
    expect(new Set(lines("attempts")).size).toBe(lines("attempts").length);
  });
});

it("a program ends by itself once its jobs have", async () => {
  const { openElsewhere, script } = setUp();
  const other = openElsewhere(`(await cluster.submit(${JSON.stringify(script("sleep 0.2", { count: 6 }))})).finished
    .then(({ state }) => console.log(state))`);
  expect([await other.closed, other.lines()]).toEqual([[0, null], ["JOB_FINISHED"]]);
});

describe("the job database", () => {
  it("has one user at a time, and is private", async () => {
    const { open, workDir } = setUp();
    await open({ agent: false });
    await expect(open({ agent: false })).rejects.toMatchObject({ code: "WORK_DIR_IN_USE" });
    expect(statSync(join(workDir, "jobs.db")).mode & 0o777).toBe(0o600);
  });

  it.each([
    [/not a database/, (file) => writeFileSync(file, "notes ".repeat(1000))],
    [/not Fairlot's/, (file) => new Database(file).exec("CREATE TABLE mine (x)")],
    [
      /newer Fairlot/,
      (file) =>
        new Database(file).exec("CREATE TABLE t (x); PRAGMA application_id = 0x466c6f74; PRAGMA user_version = 99"),
    ],
  ])("is refused if it is %s", async (message, make) => {
    const { open, workDir } = setUp();
    mkdirSync(workDir);
    make(join(workDir, "jobs.db"));
    await expect(open()).rejects.toMatchObject({ code: "STORAGE_FAILED", message: expect.stringMatching(message) });
  });

  it("of format 1 opens whole", async () => {
    const { open, workDir } = setUp({ keepFinishedSeconds: Infinity, queues: { research: {} } });
    mkdirSync(workDir);
    copyFileSync("test/fixtures/jobs/format-1.db", join(workDir, "jobs.db"));
    const cluster = await open({ agent: { id: "node-1" } });
    await Promise.all(cluster.jobs().map(({ finished }) => finished));
    const rows = cluster
      .jobs()
      .map(({ id, user, state, tasks }) => [id, user, state, tasks.map(({ attempt }) => attempt)]);
    expect(rows).toEqual([
      ["finished", "ada", "JOB_FINISHED", [1]],
      ["failed", "ada", "JOB_FAILED", [2]],
      ["killed", "bo", "JOB_KILLED", [1]],
      // Its agent's files are not in the fixture, so it is lost, and runs again.
      ["running", "bo", "JOB_FINISHED", [2, 2]],
      ["pending", "default", "JOB_FINISHED", [1]],
    ]);
  });
});
