// Holds, changes, dependencies, and limits on a job's width.
import { describe, expect, it } from "vitest";
import { allRun, setUp, statesOf, until } from "../support/clusters.js";
import { hasEtcd } from "../support/etcd.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

const ONE_CPU = { agent: { resources: "cpus:1;mem:1024;gpus:0" } };
const codesOf = async (job) => (await job.explain()).map(({ code }) => code);
const stateOf = async (job) => (await job.finished).state;
const [PENDING, RUNNING, FINISHED, KILLED] = ["PENDING", "RUNNING", "FINISHED", "KILLED"].map((each) => `TASK_${each}`);

describe("a submission", () => {
  it("under the id of a job that has ended warns that nothing runs, and a name may be repeated", async () => {
    const { open, script, warnings, lines } = setUp();
    const cluster = await open();
    const spec = script("echo ran >> log", { name: "train" });
    for (const id of ["a", "a", "b"]) await (await cluster.submit({ ...spec, id })).finished;
    expect(warnings).toEqual([{ code: "JOB_EXISTS", message: expect.stringContaining('"a" has ended already') }]);
    expect([lines("log").length, ...cluster.jobs().map(({ name }) => name)]).toEqual([2, "train", "train"]);
  });

  it("is refused once its user's open jobs have too many patterns, also after a restart", async () => {
    const { open, script } = setUp();
    const spec = script("true", { constraints: [[{ attribute: "rack", matches: "x".repeat(4980) }]] });
    const first = await open({ agent: false });
    await Promise.all(Array.from({ length: 600 }, () => first.submit(spec)));
    await first.close();
    const cluster = await open({ agent: false });
    await expect(cluster.submit(spec)).rejects.toThrow(/open jobs of "default" would take more than 3000000 steps/);
    await Promise.all([cluster.submit({ ...spec, user: "bo" }), cluster.submit(script("true"))]);
    await cluster.jobs()[0].kill();
    expect((await cluster.submit(spec)).state).toBe("JOB_PENDING");
  });

  it("may write its times as text", async () => {
    const { open, script } = setUp();
    const cluster = await open();
    const job = await cluster.submit(script("true", { id: "a", timeoutSeconds: "1:00:00", estimateSeconds: "90m" }));
    expect(await cluster.submit(script("true", { id: "a", timeoutSeconds: 3600, estimateSeconds: 5400 }))).toBe(job);
    await expect(cluster.submit(script("true", { graceSeconds: "soon" }))).rejects.toThrow(/graceSeconds must be.*90m/);
  });
});

describe("an array", () => {
  it("costs no more for being wide", async () => {
    const child = setUp().openElsewhere(`
      (await import("node:v8")).setFlagsFromString("--expose-gc");
      const gc = (await import("node:vm")).runInNewContext("gc");
      const heap = () => (gc(), process.memoryUsage().heapUsed);
      const before = heap();
      for (let n = 0; n < 100; n++) await cluster.submit({ command: ["true"], resources: "cpus:99", count: 100000 });
      console.log((heap() - before) / 100);
      await cluster.close({ kill: true });`);
    await child.closed;
    expect(Number(child.lines()[0])).toBeLessThan(64 * 1024);
  });

  it("runs maxRunning tasks at once, also after a restart", async () => {
    const { open, script, signal, lines } = setUp();
    const first = await open();
    const spec = script("echo $FAIRLOT_RANK >> log; await go$FAIRLOT_RANK", { id: "a", count: 4, maxRunning: 2 });
    await expect(first.submit({ ...spec, gang: true })).rejects.toThrow("can have no maxRunning");
    await first.submit(spec);
    await until(() => lines("log").length === 2);
    await first.close();
    const job = (await open()).job("a");
    expect(await job.explain()).toMatchObject([{ code: "MAX_RUNNING", limit: 2, used: 2 }]);
    signal("go1");
    await until(() => job.tasks[2].state === RUNNING);
    expect(statesOf(job)).toEqual([RUNNING, FINISHED, RUNNING, PENDING]);
    for (const rank of [0, 2, 3]) signal(`go${rank}`);
    expect([await stateOf(job), ...lines("log").sort()]).toEqual(["JOB_FINISHED", "0", "1", "2", "3"]);
  });

  it("goes on without a task that is killed, whether that ran or waited", async () => {
    const { open, script, signal } = setUp(ONE_CPU);
    const first = await open();
    const job = await first.submit(script("await go", { id: "a", count: 4, retries: 3 }));
    await until(() => job.tasks[0].state === RUNNING);
    await expect(job.killTask(4)).rejects.toThrow("task must be");
    await Promise.all([job.killTask(2), job.killTask(0)]);
    await first.close();
    const again = (await open()).job("a");
    await until(() => again.tasks[1].state === RUNNING);
    signal("go");
    const result = await again.finished;
    expect(result).toMatchObject({ state: "JOB_KILLED", message: "2 of its 4 tasks were killed" });
    expect(statesOf(result)).toEqual([KILLED, FINISHED, KILLED, FINISHED]);
  });

  it("cannot lose one task if it is a gang", async () => {
    const { open, script } = setUp();
    const job = await (await open()).submit(script("await go", { count: 2, gang: true }));
    await expect(job.killTask(1)).rejects.toThrow("kill the whole job");
  });
});

describe("a hold", () => {
  it("lets what runs go on, starts no more, and outlasts a restart", async () => {
    const { open, script, signal } = setUp(ONE_CPU);
    const first = await open({ queues: { default: { maxActiveApplications: 1 } } });
    const job = await first.submit(script("await go", { id: "a", count: 2 }));
    await until(() => job.tasks[0].state === RUNNING);
    await job.hold();
    signal("go");
    expect(await stateOf(await first.submit(script("true")))).toBe("JOB_FINISHED");
    await first.close();
    const again = (await open()).job("a");
    expect([again.held, statesOf(again), await codesOf(again)]).toEqual([true, [FINISHED, PENDING], ["JOB_HELD"]]);
    await again.release();
    expect(await stateOf(again)).toBe("JOB_FINISHED");
    await expect(again.hold()).rejects.toThrow("has ended");
  });

  it("is not inherited by a later job of the same id", async () => {
    const { open, script } = setUp({ keepFinishedSeconds: 0 });
    const cluster = await open();
    const job = await cluster.submit(script("true", { id: "a", hold: true }));
    await Promise.all([job.hold(), job.change({ priority: 3 })]);
    await job.kill();
    await until(() => !cluster.job("a"));
    const next = await cluster.submit(script("true", { id: "a" }));
    expect([next.priority, await stateOf(next)]).toEqual([undefined, "JOB_FINISHED"]);
  });
});

describe("a change", () => {
  const queues = { a: {}, b: { maxTimeoutSeconds: 1 }, shut: { stopped: true }, full: { maxApplications: 0 } };

  it("of priority reorders the jobs, and keeps the room of what runs", async () => {
    const { open, script, signal, lines } = setUp(ONE_CPU);
    const cluster = await open();
    const blocker = await cluster.submit(script("await go"));
    await allRun(blocker);
    const [x, y] = await Promise.all(["x", "y"].map((id) => cluster.submit(script(`echo ${id} >> log`, { id }))));
    await Promise.all([y.change({ priority: 5 }), blocker.change({ priority: -1 })]);
    expect(await codesOf(y)).toContain("NOT_ENOUGH_FREE");
    expect(await cluster.submit(script("echo y >> log", { id: "y" }))).toBe(y);
    signal("go");
    await x.finished;
    expect([blocker.state, ...lines("log")]).toEqual(["JOB_FINISHED", "y", "x"]);
  });

  it("keeps the job's place by submission, with the new queue's default priority", async () => {
    const { open, script, signal, lines } = setUp(ONE_CPU);
    const cluster = await open({ queues: { a: {}, b: { defaultPriority: 2 } } });
    await allRun(await cluster.submit(script("await go", { queue: "b" })));
    const submit = (id, fields) => cluster.submit(script(`echo ${id} >> log`, fields));
    const x = await submit("x", { queue: "a" });
    const y = await submit("y", { queue: "b", priority: 0 });
    const z = await submit("z", { queue: "b" });
    await Promise.all([y.change({ priority: 2 }), x.change({ queue: "b" })]);
    signal("go");
    await Promise.all([x.finished, y.finished, z.finished]);
    expect(lines("log")).toEqual(["x", "y", "z"]);
  });

  it("of queue is checked as a submission, brings the queue's time limit, and outlasts a restart", async () => {
    const { open, script } = setUp();
    const first = await open({ queues });
    const job = await first.submit(script("await never", { id: "j", queue: "a", hold: true }));
    const long = await first.submit(script("await never", { queue: "a", timeoutSeconds: 600 }));
    await allRun(long);
    await expect(long.change({ queue: "b" })).rejects.toThrow("while tasks of it run");
    await long.kill();
    const timed = await first.submit(script("true", { queue: "a", timeoutSeconds: 600, hold: true }));
    await expect(timed.change({ queue: "b" })).rejects.toThrow("at most 1");
    await timed.kill();
    const refusals = { nowhere: "UNKNOWN_QUEUE", shut: "QUEUE_STOPPED", full: "LIMIT_EXCEEDED" };
    for (const [queue, code] of Object.entries(refusals))
      await expect(job.change({ queue })).rejects.toMatchObject({ code });
    await expect(job.change({})).rejects.toThrow("needs a queue or a priority");
    await Promise.all([job.change({ queue: "b" }), job.change({ priority: 2 })]);
    await expect(first.configure({ queues: { a: {} } })).rejects.toMatchObject({ code: "QUEUE_BUSY" });
    await first.close();
    const again = (await open({ queues: { b: {} } })).job("j");
    expect(again).toMatchObject({ queue: "root.b", priority: 2, held: true });
    await again.release();
    expect((await again.finished).message).toMatch(/limit/);
  });
});

describe("a job that waits for others", () => {
  it.each([
    ["exit 0", ["JOB_FINISHED", "JOB_KILLED", "JOB_FINISHED"]],
    ["exit 1", ["JOB_KILLED", "JOB_FINISHED", "JOB_FINISHED"]],
  ])("starts or ends when one does %s", async (end, states) => {
    const { open, script, signal } = setUp({ queues: { default: { maxActiveApplications: 1 } } });
    const cluster = await open();
    const submitAll = () =>
      Promise.all(["after", "afterFailure", "afterAny"].map((on) => cluster.submit(script("true", { [on]: ["a"] }))));
    await expect(submitAll()).rejects.toThrow('there is no job "a" to wait for');
    const [, early] = await Promise.all([cluster.submit(script(`await go; ${end}`, { id: "a" })), submitAll()]);
    const message = 'it waits for job "a" to succeed';
    expect(await early[0].explain()).toEqual([{ code: "WAITING_FOR_JOB", message, agents: 0, otherJobId: "a" }]);
    signal("go");
    expect(await Promise.all(early.map(stateOf))).toEqual(states);
    expect(await Promise.all((await submitAll()).map(stateOf))).toEqual(states);
    expect(early[states.indexOf("JOB_KILLED")].message).toMatch(
      /^it can never start: it waits for job "a" to \w+, and that has/,
    );
  });

  it("falls with a chain", async () => {
    const { open, script } = setUp();
    const cluster = await open();
    const specOf = (_, n) => script("true", { id: `j${n}`, ...(n === 0 ? { hold: true } : { after: [`j${n - 1}`] }) });
    const jobs = await Promise.all(Array.from({ length: 50 }, specOf).map((spec) => cluster.submit(spec)));
    await jobs[0].kill();
    expect((await jobs.at(-1).finished).message).toMatch(/"j48" to succeed, and that was killed/);
  });

  it("remembers over a restart that one has succeeded, though that is forgotten and its id used again", async () => {
    const { open, script, signal } = setUp({ keepFinishedSeconds: 0 });
    const first = await open();
    for (const id of ["a", "b"]) await first.submit(script(`await ${id}`, { id }));
    await first.submit(script("true", { id: "c", after: ["a", "b"] }));
    signal("a");
    await until(() => !first.job("a"));
    await first.submit(script("true", { id: "a", hold: true }));
    await first.close();
    const job = (await open()).job("c");
    expect(await job.explain()).toMatchObject([{ otherJobId: "b" }]);
    signal("b");
    expect(await stateOf(job)).toBe("JOB_FINISHED");
  });
});

it.skipIf(!hasEtcd)("a new leader takes up holds, changes, killed tasks and dependencies", async (context) => {
  const { open, script, signal } = await setUpOnEtcd(context, { etcd: { leaseSeconds: 5 } });
  const leader = await open({ queues: { a: {}, b: {} } });
  const other = await open({ id: "node" });
  const array = await other.submit(script("await go", { id: "array", queue: "a", count: 3, maxRunning: 1 }));
  const held = await other.submit(script("true", { queue: "a", afterFailure: ["array"] }));
  const doomed = await other.submit(script("true", { queue: "a", after: ["array"] }));
  await until(() => array.tasks[0].state === RUNNING);
  await Promise.all([held.hold(), held.change({ queue: "b" })]);
  await Promise.all([leader.close(), array.killTask(1)]);
  await until(async () => (await codesOf(held).catch(() => [])).length > 0);
  expect([await codesOf(held), await codesOf(array)]).toEqual([["JOB_HELD", "WAITING_FOR_JOB"], ["MAX_RUNNING"]]);
  signal("go");
  expect(statesOf(await array.finished)).toEqual([FINISHED, KILLED, FINISHED]);
  expect([await stateOf(doomed), await codesOf(held)]).toEqual(["JOB_KILLED", ["JOB_HELD"]]);
  await held.release();
  expect([await stateOf(held), held.queue]).toEqual(["JOB_FINISHED", "root.b"]);
});
