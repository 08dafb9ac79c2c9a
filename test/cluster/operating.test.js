import { describe, expect, it } from "vitest";
import { allRun, setUp, textOf, until } from "../support/clusters.js";

const leavesOf = async (cluster) => (await cluster.queueTree()).children.map(({ path }) => path);

describe("configure", () => {
  it("takes effect at once, and stands after a restart unless other settings are given", async () => {
    const { open, script } = setUp();
    const first = await open();
    await first.configure({ queues: { x: { maxApplications: Infinity }, y: { weight: 3 } } });
    expect((await (await first.submit(script("true", { queue: "y" }))).finished).state).toBe("JOB_FINISHED");
    await first.close();
    const second = await open();
    const sizes = (await second.queueTree()).children.map(({ path, guarantee }) => [path, guarantee.get("cpus")]);
    expect(Object.fromEntries(sizes)).toEqual({ "root.x": 1, "root.y": 3 });
    await second.close();
    expect(await leavesOf(await open({ queues: { z: {} } }))).toEqual(["root.z"]);
  });

  it("refuses bad settings, and the removal of a busy queue, and changes nothing", async () => {
    const { open, script } = setUp({ queues: { x: {}, y: {} } });
    const cluster = await open();
    const job = await cluster.submit(script("await never", { id: "j", queue: "y" }));
    const busy = { code: "QUEUE_BUSY", message: 'the job "j" has not ended, and needs its queue "root.y"' };
    await expect(cluster.configure({ queues: { x: {} } })).rejects.toMatchObject(busy);
    await expect(cluster.configure({ queues: { y: { queues: { z: {} } } } })).rejects.toMatchObject(busy);
    await expect(cluster.configure({ queues: { y: { weight: -1 } } })).rejects.toThrow(/weight/);
    await expect(cluster.configure({ calculator: "memory" })).rejects.toThrow(/more cpus than they have/);
    expect(await leavesOf(cluster)).toEqual(["root.x", "root.y"]);
    await job.kill();
    await cluster.configure({ queues: { x: {} } });
    await expect(cluster.submit(script("true", { queue: "y" }))).rejects.toMatchObject({ code: "UNKNOWN_QUEUE" });
  });

  it("goes by the order of calls that are not awaited", async () => {
    const { open, script } = setUp();
    const cluster = await open({ queues: { x: {} } });
    await Promise.all([cluster.configure({ queues: { y: {} } }), cluster.configure({ queues: { x: {} } })]);
    expect(await leavesOf(cluster)).toEqual(["root.x"]);
    const [, job] = await Promise.all([
      cluster.configure({ queues: { z: {} } }),
      cluster.submit(script("true", { queue: "z" })),
    ]);
    expect((await job.finished).state).toBe("JOB_FINISHED");
  });

  it("keeps a job waiting, also over a restart, whose partition it closes to its queue", async () => {
    const { open, script, signal } = setUp({ agent: { partition: "p" } });
    const first = await open({ queues: { x: { accessiblePartitions: ["p"], partitions: { p: { weight: 1 } } } } });
    const fields = { queue: "x", partition: "p", retries: 1, retryDelaySeconds: 0 };
    const job = await first.submit(script("await go; exit 1", { id: "j", ...fields }));
    await allRun(job);
    await first.configure({ queues: { x: { accessiblePartitions: [] } } });
    await expect(first.submit(script("true", fields))).rejects.toThrow(/partition/);
    signal("go");
    await until(() => job.tasks[0].attempt === 2);
    await first.close();
    const second = await open();
    expect(await second.job("j").explain()).toMatchObject([{ code: "PARTITION_INACCESSIBLE" }]);
    await second.configure({ queues: { x: { accessiblePartitions: ["p"], partitions: { p: { weight: 1 } } } } });
    expect(await second.job("j").finished).toMatchObject({ state: "JOB_FAILED", tasks: [{ attempt: 2 }] });
  });
});

describe("an agent", () => {
  it("is listed with what it has given out, as its queue is", async () => {
    const { open, script } = setUp({ agent: { id: "a", attributes: { rack: "r1" } } });
    const cluster = await open();
    const job = await cluster.submit(
      script("await never", { id: "j", user: "ann", count: 3, resources: "cpus:2;mem:64" }),
    );
    await until(() => job.tasks[1].state === "TASK_RUNNING");
    const [agent] = cluster.agents();
    const tasks = [0, 1].map((index) => ({ jobId: "j", index }));
    expect(agent).toMatchObject({ id: "a", state: "ready", attributes: { rack: "r1" }, partition: "", tasks });
    expect([agent.total.get("mem"), agent.used.get("mem")]).toEqual([1024, 128]);
    const [{ used, pending, users }] = (await cluster.queueTree()).children;
    expect([used, pending, users[0].used].map((each) => each.get("cpus"))).toEqual([4, 2, 4]);
    await job.kill();
    expect(cluster.agents()[0].tasks).toEqual([]);
  });

  it("counts shares of GPUs with whole ones", async () => {
    const { open, script } = setUp({ agent: { resources: "cpus:4;mem:1024;gpus:2", nvidiaSmi: "/absent/nvidia-smi" } });
    const cluster = await open();
    await allRun(await cluster.submit(script("await never", { resources: "cpus:1;mem:64;gpus:1" })));
    await allRun(await cluster.submit(script("await never", { gpuShare: 0.1, count: 3 })));
    expect([cluster.agents()[0].used.get("gpus"), (await cluster.queueTree()).used.get("gpus")]).toEqual([1.3, 1.3]);
  });

  it("runs six sixths on one GPU and counts them as one, but not three shares of 0.3334", async () => {
    const { open, script } = setUp({ agent: { resources: "cpus:9;mem:1024;gpus:2", nvidiaSmi: "/absent/nvidia-smi" } });
    const cluster = await open();
    await allRun(await cluster.submit(script("await never", { gpuShare: 1 / 6, count: 6 })));
    await allRun(await cluster.submit(script("await never", { gpuShare: 0.3334, count: 2 })));
    const third = await cluster.submit(script("await never", { gpuShare: 0.3334 }));
    expect((await third.explain()).map(({ code }) => code)).toEqual(["NOT_ENOUGH_FREE"]);
    const [{ used, gpus }] = cluster.agents();
    expect([used.get("gpus"), gpus.map((gpu) => gpu.used)]).toEqual([1.667, [1, 0.667]]);
  });

  it("that is drained finishes its tasks, and gets none until it is undrained, even after a restart", async () => {
    const { open, script, signal } = setUp({ agent: { id: "a" } });
    const first = await open();
    const running = await first.submit(script("await go"));
    await allRun(running);
    await first.drain("a");
    await first.submit(script("true", { id: "waiting" }));
    expect(first.agents()[0].state).toBe("draining");
    signal("go");
    expect((await running.finished).state).toBe("JOB_FINISHED");
    await first.close();

    const second = await open();
    const waiting = second.job("waiting");
    expect(await waiting.explain()).toEqual([{ code: "AGENT_INACTIVE", message: "1 agent is drained", agents: 1 }]);
    expect([second.agents()[0].state, waiting.state]).toEqual(["drained", "JOB_PENDING"]);
    await expect(second.drain("b")).rejects.toMatchObject({ code: "UNKNOWN_AGENT" });
    await second.undrain("a");
    expect([(await waiting.finished).state, second.agents()[0].state]).toEqual(["JOB_FINISHED", "ready"]);
  });
});

describe("the scheduler's messages", () => {
  it("speak of jobs and tasks", async () => {
    const { open, script } = setUp({ holdAfterSeconds: 0, queues: { x: {}, y: { maxActiveApplications: 1 } } });
    const cluster = await open();
    const submit = (fields) => cluster.submit(script("await never", { queue: "x", ...fields }));
    await expect(submit({ resources: "cpus:0" })).rejects.toThrow("a task must use some resources");
    await allRun(await submit({ queue: "y" }));
    await submit({ id: "wide", resources: "cpus:4;mem:64" });
    const [late, second] = [await submit(), await submit({ queue: "y" })];
    expect((await late.explain())[0].message).toMatch(/ for job "wide"/);
    expect((await second.explain())[0].message).toMatch(/limit of 1 active jobs$/);
  });
});

describe("logs", () => {
  it("follow a task from before its start, through its retries", async () => {
    const { open, script, signal } = setUp();
    const cluster = await open();
    await cluster.submit(script("await go", { resources: "cpus:4;mem:64" }));
    const job = await cluster.submit(script("echo try $FAIRLOT_ATTEMPT; [ $FAIRLOT_ATTEMPT = 3 ]", { retries: 5 }));
    expect(await textOf(job.logs())).toBe("");
    const [whole, tail] = [textOf(job.logs({ follow: true })), textOf(job.logs({ follow: true, tailBytes: 2 }))];
    signal("go");
    expect(await whole).toBe("try 1\ntry 2\ntry 3\n");
    expect(await tail).toMatch(/^(try )?1\ntry 2\ntry 3\n$/);
    expect([await textOf(job.logs()), await textOf(job.logs({ attempt: 2, follow: true }))]).toEqual([
      "try 3\n",
      "try 2\n",
    ]);
  });

  it("follow a task that had finished into its gang's next round", async () => {
    const { open, script, signal } = setUp();
    const text =
      "echo $FAIRLOT_RANK.$FAIRLOT_ATTEMPT; [ $FAIRLOT_RANK.$FAIRLOT_ATTEMPT != 1.1 ] || { await go; exit 1; }";
    const job = await (await open()).submit(script(text, { count: 2, gang: true, retries: 1 }));
    const texts = [0, 1].map((task) => textOf(job.logs({ task, follow: true })));
    await until(() => job.tasks[0].state === "TASK_FINISHED");
    signal("go");
    expect(await Promise.all(texts)).toEqual(["0.1\n0.2\n", "1.1\n1.2\n"]);
  });

  it("end at a signal, and with a job that never started", async () => {
    const { open, script } = setUp();
    const job = await (await open()).submit(script("true", { resources: "cpus:5" }));
    const stop = new AbortController();
    const [stopped, empty] = [stop.signal, undefined].map((signal) => textOf(job.logs({ follow: true, signal })));
    stop.abort();
    await expect(stopped).rejects.toMatchObject({ name: "AbortError" });
    await job.kill();
    expect(await empty).toBe("");
    for (const bad of [{ task: 1 }, { attempt: 2 }, { stream: "journal" }, { tailBytes: 0 }, { path: "x" }]) {
      expect(() => job.logs(bad)).toThrow(Object.keys(bad)[0]);
    }
  });
});

describe("the number of jobs", () => {
  it("that are open is limited, but for a repeated submission", async () => {
    const { open, script } = setUp({ maxOpenJobs: 2 });
    const cluster = await open();
    const submit = (id) => cluster.submit(script("await never", { id }));
    const [a, b, c] = await Promise.allSettled(["a", "b", "c"].map(submit));
    expect(c.reason).toMatchObject({ code: "LIMIT_EXCEEDED", message: expect.stringContaining("maxOpenJobs") });
    expect(await submit("b")).toBe(b.value);
    await a.value.kill();
    expect((await submit("c")).id).toBe("c");
  });

  it("that have ended is limited, and the first to end goes first", async () => {
    const { open, script } = setUp();
    const first = await open({ maxFinishedJobs: 2 });
    const idsIn = (cluster) => cluster.jobs().map(({ id }) => id);
    const slow = await first.submit(script("await never", { id: "slow" }));
    for (const id of ["a", "b", "c"]) await (await first.submit(script("true", { id }))).finished;
    await slow.kill();
    await until(() => idsIn(first).length === 2);
    expect(idsIn(first)).toEqual(["slow", "c"]);
    await first.close();
    const second = await open({ maxFinishedJobs: 1 });
    await until(() => idsIn(second).length === 1);
    expect(idsIn(second)).toEqual(["slow"]);
  });
});
