import { expect, test } from "vitest";
import { allRun, setUp, until } from "../support/clusters.js";

const HOUR_MS = 3_600_000;
const codesOf = ({ reasons }) => reasons.map(({ code }) => code);
/** A forecast is reused for a moment, so a job that has just come may have none. */
const forecastOf = (job) =>
  until(async () => job.forecast().then((each) => each.reasons?.[0].code !== "NOT_FORECAST_YET" && each));

/** A cluster of four cpus, with a job that runs for an hour by its estimate. */
async function busy(fields, options) {
  const tools = setUp({ agent: { id: "node" }, ...options });
  const cluster = await tools.open();
  const job = (more) => tools.script("await end", { resources: "cpus:4", estimateSeconds: "1h", ...more });
  const before = Date.now();
  const first = await cluster.submit(job({ id: "first", ...fields }));
  await until(() => first.startedAt);
  /** Whole hours since the first was placed. */
  const hoursUntil = ({ startsAt }) => Math.floor((startsAt - before) / HOUR_MS);
  return { ...tools, cluster, first, job, hoursUntil };
}

test("jobs start one after another, and a dry run stores nothing and takes no place", async () => {
  const { cluster, job, hoursUntil, first } = await busy({}, { maxOpenJobs: 4 });
  const second = await cluster.submit(job({ id: "second", estimateSeconds: undefined, timeoutSeconds: "2h" }));
  const third = await cluster.submit(job({ id: "third" }));
  expect(await forecastOf(third)).toMatchObject({ agentIds: ["node"], agentCount: 1, preempts: [], preemptedTasks: 0 });
  expect([hoursUntil(await forecastOf(second)), hoursUntil(await forecastOf(third))]).toEqual([1, 3]);
  expect(codesOf(await first.forecast())).toEqual(["NOTHING_WANTED"]);

  expect(hoursUntil(await cluster.forecast(job({ id: "fourth" })))).toBe(4);
  expect(hoursUntil(await cluster.forecast(job({ id: "fourth", priority: 1 })))).toBe(1);
  expect(cluster.jobs()).toHaveLength(3);
  await cluster.submit(job({ id: "fourth" }));
  await expect(cluster.forecast(job())).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  await expect(cluster.forecast(job({ id: "third", count: 2 }))).rejects.toMatchObject({ code: "DUPLICATE_ID" });

  await second.kill();
  await until(async () => hoursUntil(await third.forecast()) === 1);
});

test("a job that is held or waits for another has no estimate, and delays nobody's", async () => {
  const { cluster, job, hoursUntil } = await busy();
  for (const [fields, code] of [
    [{ hold: true }, "JOB_HELD"],
    [{ after: ["first"] }, "WAITING_FOR_JOB"],
  ]) {
    expect(codesOf(await cluster.forecast(job(fields)))).toEqual([code]);
    expect(codesOf(await (await cluster.submit(job(fields))).forecast())).toEqual([code]);
  }
  const next = await cluster.submit(job());
  expect(hoursUntil(await forecastOf(next))).toBe(1);
  await next.hold();
  expect(codesOf(await next.forecast())).toEqual(["JOB_HELD"]);
});

test("a job that pauses before a retry has no estimate", async () => {
  const { cluster, script } = await busy({ resources: "cpus:1" });
  const failing = await cluster.submit(script("exit 1", { retries: 1, retryDelaySeconds: 600 }));
  await until(() => failing.tasks[0].attempt === 2);
  expect(codesOf(await failing.forecast())).toContain("RETRY_DELAY");
});

test("a job with maxRunning starts its tasks as its own end, and keeps others waiting for all of them", async () => {
  const { cluster, first, job, hoursUntil } = await busy({ resources: "cpus:1", count: 3, maxRunning: 1 });
  expect(hoursUntil(await forecastOf(first))).toBe(1);
  expect(hoursUntil(await cluster.forecast(job()))).toBe(3);
  expect(hoursUntil(await forecastOf(await cluster.submit(job())))).toBe(3);
});

test("a dry run knows distinct agents and ports, and says when what is in the way has no estimate", async () => {
  const { cluster, job } = await busy({ resources: "cpus:1", nodes: 1, estimateSeconds: undefined });
  expect((await cluster.forecast(job({ resources: "cpus:1;ports:2", nodes: 1 }))).agentIds).toEqual(["node"]);
  expect(codesOf(await cluster.forecast(job({ resources: "cpus:1", nodes: 2 })))).toEqual(["NEVER_FITS_CLUSTER"]);
  expect(codesOf(await cluster.forecast(job()))[0]).toBe("NO_ESTIMATE");
});

test("a dry run names whom it would preempt, and preempts nobody", async () => {
  const options = { queues: { a: {}, b: {} }, preemption: { graceSeconds: 0 } };
  const { cluster, first, job } = await busy({ resources: "cpus:1", count: 4, queue: "a" }, options);
  await allRun(first);
  const forecast = await cluster.forecast(job({ resources: "cpus:2", queue: "b" }));
  expect(forecast).toMatchObject({ preempts: [{ jobId: "first", tasks: 2 }], preemptedTasks: 2 });
  expect(String((await cluster.queueTree()).used)).toBe("cpus:4");
  expect(first.tasks.map(({ state, attempt }) => [state, attempt])).toEqual(Array(4).fill(["TASK_RUNNING", 1]));
});

test("one user's flood of dry runs is cut short, and another's goes ahead of it", async () => {
  const { cluster, job } = await busy();
  const served = [];
  const run = (user) => cluster.forecast(job({ user })).then(() => served.push(user));
  const outcomes = await Promise.allSettled([...Array.from({ length: 40 }, () => run("ann")), run("bob")]);
  expect(served.slice(0, 2)).toEqual(["ann", "bob"]);
  expect(outcomes[39].reason).toMatchObject({ code: "LIMIT_EXCEEDED", message: expect.stringContaining('"ann"') });
});
