import { describe, expect, it } from "vitest";
import { allRun, setUp, statesOf, until } from "../support/clusters.js";

const reasonsOf = ({ earlier }) => earlier.map(({ reason }) => reason);

describe("retries", () => {
  it("run a failed task again, and leave the others alone", async () => {
    const { open, script, lines } = setUp();
    const text = "echo $FAIRLOT_RANK.$FAIRLOT_ATTEMPT >>ran; [ $FAIRLOT_RANK = 0 ] || [ $FAIRLOT_ATTEMPT = 3 ]";
    const { state, tasks } = await (await (await open()).submit(script(text, { count: 2, retries: 2 }))).finished;
    expect([state, lines("ran").sort()]).toEqual(["JOB_FINISHED", ["0.1", "1.1", "1.2", "1.3"]]);
    expect(tasks[1]).toMatchObject({ attempt: 3, earlier: [{ exitCode: 1 }, { exitCode: 1 }] });
  });

  it("run out", async () => {
    const { open, script, lines } = setUp();
    const job = await (await open()).submit(script("echo >>ran; exit 7", { retries: 12, retryDelaySeconds: 0 }));
    expect(await job.finished).toMatchObject({
      state: "JOB_FAILED",
      message: "it exited with 7",
      tasks: [{ attempt: 13 }],
    });
    expect([lines("ran").length, job.tasks[0].earlier.length]).toEqual([13, 10]);
  });

  it("count a time limit and a task that cannot start", async () => {
    const { open, script } = setUp();
    const cluster = await open();
    const slow = await cluster.submit(script("await never", { timeoutSeconds: 0.1, retries: 1 }));
    const homeless = await cluster.submit(script("true", { cwd: "/no/such/folder" }));
    expect((await slow.finished).tasks).toMatchObject([{ reason: "REASON_TIMEOUT", attempt: 2 }]);
    expect(await homeless.finished).toMatchObject({
      state: "JOB_FAILED",
      tasks: [{ state: "TASK_ERROR", attempt: 1 }],
    });
  });
});

describe("a gang", () => {
  it("starts whole, and knows its ranks", async () => {
    const { open, script, signal, lines } = setUp({ agent: { id: "here" } });
    const cluster = await open();
    await allRun(await cluster.submit(script("await go", { count: 2 })));
    const text = "echo $FAIRLOT_RANK/$FAIRLOT_SIZE $FAIRLOT_FIRST_AGENT >>ranks";
    const gang = await cluster.submit(script(text, { count: 3, gang: true }));
    expect((await gang.explain()).map(({ code }) => code)).toContain("GANG_INCOMPLETE");
    signal("go");
    await gang.finished;
    expect(lines("ranks").sort()).toEqual(["0/3 here", "1/3 here", "2/3 here"]);
  });

  it("is stopped when one task fails, and run again whole", async () => {
    const { open, script } = setUp();
    const text = "[ $FAIRLOT_ATTEMPT = 2 ] && exit; [ $FAIRLOT_RANK = 1 ] && exit 9; await never";
    const { state, tasks } = await (
      await (await open()).submit(script(text, { count: 3, gang: true, retries: 1 }))
    ).finished;
    expect([state, tasks.map(reasonsOf).flat()]).toEqual([
      "JOB_FINISHED",
      ["REASON_GANG_STOPPED", "REASON_COMMAND_FAILED", "REASON_GANG_STOPPED"],
    ]);
  });

  it("uses one retry a round, whichever tasks fail", async () => {
    const { open, script } = setUp();
    const text = "[ $FAIRLOT_RANK != $((FAIRLOT_ATTEMPT % 3)) ] && await never; exit 9";
    const job = await (await open()).submit(script(text, { count: 3, gang: true, retries: 2 }));
    const { state, message, tasks } = await job.finished;
    expect([state, message, tasks.map(({ attempt }) => attempt)]).toEqual([
      "JOB_FAILED",
      "task 0: it exited with 9",
      [3, 3, 3],
    ]);
  });
});

describe("preemption", () => {
  const options = { queues: { a: {}, b: {} }, preemption: { graceSeconds: 0.1, intervalSeconds: 0.1 } };

  it.each([false, true])("requeues its victims without using a retry (gang: %s)", async (gang) => {
    const { open, script, signal } = setUp(options);
    const cluster = await open();
    const hog = await cluster.submit(script("await go", { queue: "a", count: 4, gang }));
    await allRun(hog);
    const owed = await cluster.submit(script("true", { queue: "b", count: 2, gang: true }));
    expect((await owed.finished).state).toBe("JOB_FINISHED");
    await allRun(hog);
    signal("go");
    const result = await hog.finished;
    expect(statesOf(result)).toEqual(Array(4).fill("TASK_FINISHED"));
    expect(result.tasks.flatMap(reasonsOf)).toEqual(Array(gang ? 4 : 2).fill("REASON_PREEMPTED"));
  });

  it.each([false, true])("fails a victim with requeue: false, despite its retries (gang: %s)", async (gang) => {
    const { open, script, signal } = setUp(options);
    const cluster = await open();
    const hog = await cluster.submit(script("await go", { queue: "a", count: 4, gang, requeue: false, retries: 3 }));
    await allRun(hog);
    await (
      await cluster.submit(script("true", { queue: "b", count: 2, gang: true }))
    ).finished;
    signal("go");
    const { state, message, tasks } = await hog.finished;
    expect([state, message]).toEqual(["JOB_FAILED", expect.stringContaining("it was preempted")]);
    expect(tasks).toMatchObject(Array(4).fill({ attempt: 1, earlier: [] }));
    expect(tasks.filter(({ reason }) => reason === "REASON_PREEMPTED")).toHaveLength(gang ? 4 : 2);
  });

  it("gives each queue its share", async () => {
    const { open, script } = setUp({ ...options, queues: { a: { weight: 3 }, b: {} } });
    const cluster = await open();
    const jobs = [];
    const running = () => jobs.map((job) => statesOf(job).filter((state) => state === "TASK_RUNNING").length);
    for (const queue of ["b", "a"]) jobs.push(await cluster.submit(script("await never", { queue, count: 8 })));
    await until(() => running()[1] === 3 && running()[0] > 0);
    expect(running()).toEqual([1, 3]);
  });
});
