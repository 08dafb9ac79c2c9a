import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createCluster } from "fairlot/cluster";
import { describe, expect, it } from "vitest";
import { SMALL, allRun, setUp, statesOf, until } from "../support/clusters.js";

describe("a job", () => {
  it("runs its command with its variables, and keeps its output", async () => {
    const cluster = await setUp().open();
    const command = ["sh", "-c", 'echo "$GREETING $1 $FAIRLOT_JOB_ID"', "sh", "$(id) *"];
    const job = await cluster.submit({ id: "hello", command, resources: SMALL, env: { GREETING: "a 'b'" } });
    const { state, tasks } = await job.finished;
    expect({ state, tasks }).toMatchObject({ state: "JOB_FINISHED", tasks: [{ state: "TASK_FINISHED", exitCode: 0 }] });
    expect(readFileSync(tasks[0].stdoutPath, "utf8")).toBe("a 'b' $(id) * hello\n");
    expect(JSON.parse(JSON.stringify(cluster.jobs()))).toMatchObject([{ id: "hello", queue: "root.default", state }]);
  });

  it("needs no options at all", async () => {
    const cluster = await createCluster({ onWarning() {} });
    const job = await cluster.submit({ command: ["true"], resources: "cpus:0.1" });
    expect((await job.finished).state).toBe("JOB_FINISHED");
    await cluster.close();
    rmSync(cluster.workDir, { recursive: true });
  });

  it.each(["../x", "a\nb", "__proto__", "é/%2F", "nul\0"])("may be called %j", async (id) => {
    const { open, workDir, folder } = setUp();
    const cluster = await open();
    expect((await (await cluster.submit({ id, command: ["true"], resources: SMALL })).finished).state).toBe(
      "JOB_FINISHED",
    );
    await cluster.close();
    expect((await open()).job(id).state).toBe("JOB_FINISHED");
    expect([readdirSync(folder), readdirSync(join(workDir, "tasks")).length]).toEqual([["work"], 1]);
  });

  it("leaves users' names as they are in a reason", async () => {
    const { open, script } = setUp();
    const queue = "no active applications";
    const cluster = await open({ queues: { [queue]: { maximum: { cpus: 0.5 } } } });
    const job = await cluster.submit(script("true"));
    const [{ message, ...fields }] = await job.explain();
    expect(message).toBe(
      `the job can never fit: it needs cpus:1, and the maximum of queue "root.${queue}" is cpus:0.5`,
    );
    expect(fields).toMatchObject({ queue: `root.${queue}`, limit: 0.5, wanted: 1 });
  });

  it("waits for room, and says why", async () => {
    const { open, script, signal } = setUp();
    const cluster = await open();
    await allRun(await cluster.submit(script("await go", { count: 4 })));
    const late = await cluster.submit(script("true"));
    expect([late.state, await late.explain()]).toEqual([
      "JOB_PENDING",
      [
        {
          code: "NOT_ENOUGH_FREE",
          agents: 1,
          ...{ resource: "cpus", wanted: 1, available: 0 },
          message: "the job needs cpus:1, and 1 agent has at most cpus:0 free for it",
        },
      ],
    ]);
    signal("go");
    expect((await late.finished).state).toBe("JOB_FINISHED");
  });

  it("warns at once if it can never fit", async () => {
    const { open, script, warnings } = setUp();
    const job = await (await open()).submit(script("true", { id: "big", resources: "cpus:5" }));
    await until(() => warnings.length > 0);
    expect(warnings).toEqual([{ code: "JOB_NEVER_FITS", message: expect.stringMatching(/"big".*cpus:5.*cpus:4/) }]);
    expect(await job.kill()).toMatchObject({ state: "JOB_KILLED", tasks: [{ state: "TASK_KILLED" }] });
  });

  it("is killed with its running and its waiting tasks", async () => {
    const { open, script, lines } = setUp();
    const job = await (await open()).submit(script("echo >>started; await never", { count: 6, retries: 3 }));
    await until(() => lines("started").length === 4);
    const result = await job.kill();
    expect([result.state, new Set(statesOf(result))]).toEqual(["JOB_KILLED", new Set(["TASK_KILLED"])]);
    expect(lines("started")).toHaveLength(4);
  });

  it("gets its own GPUs, or a share of one", async () => {
    const { open, script, signal, lines } = setUp({
      agent: { resources: "cpus:8;mem:1024;gpus:3", nvidiaSmi: "/none" },
    });
    const cluster = await open();
    const report = "echo $FAIRLOT_JOB_ID:$CUDA_VISIBLE_DEVICES >>seen; await go";
    await cluster.submit(script(report, { id: "whole", resources: "cpus:1;gpus:2" }));
    await cluster.submit(script(report, { id: "half", gpuShare: 0.5, count: 2 }));
    await cluster.submit(script(report, { id: "none" }));
    await until(() => lines("seen").length === 4);
    signal("go");
    expect(lines("seen").sort()).toEqual(["half:2", "half:2", "none:", "whole:0,1"]);
  });

  it("tells onChange of each step", async () => {
    const states = [];
    const { open, script } = setUp();
    const cluster = await open({ onChange: ({ state }) => states.at(-1) !== state && states.push(state) });
    await (
      await cluster.submit(script("true"))
    ).finished;
    await until(() => states.length === 3);
    expect(states).toEqual(["JOB_PENDING", "JOB_RUNNING", "JOB_FINISHED"]);
  });

  it("is forgotten with its files after keepFinishedSeconds, and its id is free again", async () => {
    const { open, script } = setUp({ keepFinishedSeconds: 0.2 });
    const cluster = await open();
    const job = await cluster.submit(script("true", { id: "brief", count: 2 }));
    const { tasks } = await job.finished;
    await until(() => !cluster.job("brief") && !tasks.some(({ stdoutPath }) => existsSync(stdoutPath)));
    expect(job.state).toBe("JOB_FINISHED");
    expect((await (await cluster.submit(script("exit 3", { id: "brief" }))).finished).tasks).toMatchObject([
      { exitCode: 3 },
    ]);
  });
});

describe("a submission", () => {
  it("can be repeated under its id, and runs once", async () => {
    const { open, script, lines } = setUp();
    const cluster = await open();
    const spec = script("echo >>ran", { id: "once" });
    const [first, second] = await Promise.all([cluster.submit(spec), cluster.submit(spec)]);
    await first.finished;
    expect([second, await cluster.submit(spec)]).toEqual([first, first]);
    await expect(cluster.submit({ ...spec, count: 2 })).rejects.toMatchObject({ code: "DUPLICATE_ID" });
    expect(lines("ran")).toHaveLength(1);
  });

  it.each([
    [{ command: "echo hi" }, "INVALID_ARGUMENT", /array/],
    [{ resources: "gpus:0.5" }, "INVALID_RESOURCES", /gpuShare/],
    [{ resources: undefined }, "INVALID_RESOURCES", /resources/],
    [{ queue: "nope" }, "UNKNOWN_QUEUE", /nope/],
    [{ queue: "shut" }, "QUEUE_STOPPED", /shut/],
    [{ retry: 1 }, "INVALID_ARGUMENT", /retry/],
    [{ count: 0 }, "INVALID_ARGUMENT", /count/],
    [{ id: "\ud800" }, "INVALID_ARGUMENT", /well-formed/],
    [{ env: { A: 1 } }, "INVALID_ARGUMENT", /A in env/],
    [{ env: { A: "x".repeat(200_000) } }, "LIMIT_EXCEEDED", /bytes/],
  ])("is refused, and leaves nothing (%#)", async (fields, code, message) => {
    const { open, script } = setUp({ queues: { default: {}, shut: { stopped: true } } });
    const cluster = await open();
    const refused = cluster.submit(script("true", { id: "x", ...fields }));
    await expect(refused).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    expect(cluster.jobs()).toEqual([]);
    expect((await (await cluster.submit(script("true", { id: "x" }))).finished).state).toBe("JOB_FINISHED");
  });

  it("is refused beyond a queue's limit, also when all come at once", async () => {
    const { open, script } = setUp({ queues: { default: { maxApplications: 2 } } });
    const cluster = await open();
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => cluster.submit(script("await never"))));
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual([undefined, undefined, "LIMIT_EXCEEDED"]);
  });

  it("is refused once the cluster is closed", async () => {
    const { open, script } = setUp();
    const cluster = await open();
    await cluster.close();
    await expect(cluster.submit(script("true"))).rejects.toMatchObject({ code: "CLOSED" });
  });
});

it.each([
  [{ queue: {} }, "INVALID_ARGUMENT"],
  [{ agent: { isolaton: "none" } }, "INVALID_ARGUMENT"],
  [{ queues: { "a.b": {} } }, "INVALID_QUEUE"],
  [{ queues: { a: { template: {} } } }, "INVALID_QUEUE"],
  [{ calculator: "memory" }, "INVALID_CONFIGURATION"],
])("bad options are refused before anything is made (%j)", async (options, code) => {
  const { open, workDir } = setUp();
  await expect(open(options)).rejects.toMatchObject({ code });
  expect(existsSync(workDir)).toBe(false);
});
