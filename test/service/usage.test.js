import { parse } from "csv-parse/sync";
import { afterEach, describe, expect, it } from "vitest";
import { UsageTotals } from "../../dist/runtime/cluster/usage.js";
import { usageBetween } from "../../dist/runtime/cluster/usage-report.js";
import { failure, localService } from "../cli/remote-support.js";
import { allRun } from "../support/clusters.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { releasedFolder } from "../support/released-stores.js";
import { cleanUp, startAgent, startServer, until } from "../support/service.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

afterEach(cleanUp);

const EVER = "/v1/usage?from=2000-01-01&to=2999-12-31";
const agent = { resources: "cpus:4;mem:4096;gpus:0" };

const hoursOf = (...jobs) =>
  jobs
    .flatMap(({ tasks }) => tasks.flatMap((task) => [...task.earlier, task]))
    .reduce((sum, { startedAt, finishedAt }) => sum + (finishedAt - startedAt || 0) / 3_600_000, 0);

const row = (user, queue, cpuHours, gpuHours = 0) => ({
  ...{ user, queue },
  ...{ cpuHours: expect.closeTo(cpuHours, 8), gpuHours: expect.closeTo(gpuHours, 8) },
});

it("an attempt is split at midnight in UTC, and by month", () => {
  const totals = new UsageTotals();
  const [startedAt, finishedAt] = ["2026-01-30T23:00Z", "2026-02-01T00:30Z"].map(Date.parse);
  totals.add({ user: "a", queue: "q", cpus: 2, gpus: 0.5, submittedAt: 0 }, { startedAt, finishedAt });
  expect([...totals.records.values()].map(({ days }) => days)).toEqual([
    { "2026-01-30": [7200, 1800], "2026-01-31": [172_800, 43_200] },
    { "2026-02-01": [3600, 900] },
  ]);
});

it("usage counts every attempt, and outlives the jobs and the server", async () => {
  const config = { agent: { resources: "cpus:4;mem:4096;gpus:2" }, queues: { a: {}, b: {} } };
  const { server, ok, json, fairlot } = await localService(config);
  const odd = '=1+1,"x"';
  const specs = [
    { user: "ann", queue: "a", command: ["sh", "-c", "sleep 0.1; false"], retries: 1, resources: "cpus:2;gpus:1" },
    { user: odd, queue: "b", command: ["sleep", "0.1"], count: 3, resources: "cpus:0.5", gpuShare: 0.25 },
  ];
  const jobs = await Promise.all(specs.map(async (spec) => server.ended((await server.submit(spec)).id)));
  const [ann, other] = jobs.map((job) => hoursOf(job));
  expect(Math.min(ann, other)).toBeGreaterThan(0);
  const usage = [row(odd, "root.b", other / 2, other / 4), row("ann", "root.a", 2 * ann, ann)];
  await server.kill();

  const next = await startServer({ workDir: server.workDir, config: { ...config, keepFinishedSeconds: 0 } });
  await until(async () => (await next.get("/v1/jobs")).total === 0);
  const ever = ["usage", "--from", "2000-01-01"];
  expect((await json(...ever, "--json")).usage).toEqual(usage);
  expect((await next.get(`${EVER}&user=ann`)).usage).toEqual(usage.slice(1));
  expect((await next.get(`${EVER}&queue=b`)).usage).toEqual(usage.slice(0, 1));
  expect(await ok(...ever)).toMatch(/\| ann +\| a +\| +0\.\d\d \| +0\.\d\d \|/);
  expect(parse(await ok(...ever, "--csv"), { columns: true })).toMatchObject([
    { from: "2000-01-01", user: `'${odd}`, queue: "root.b" },
    { user: "ann", gpu_hours: expect.toSatisfy((text) => Math.abs(text - ann) < 1e-6) },
  ]);
  expect(await ok("usage", "--to", "2001-02-03")).toBe("Nothing ran from 2001-02-01 to 2001-02-03 (UTC).\n");
  expect(await fairlot("usage", "--from", "2026-02-30")).toMatchObject(failure(/from: must be a day such as/));
  expect(await fairlot("usage", "--from", "2999-01-01")).toMatchObject(failure(/ends before it begins/));
});

it("a task counts while it runs, and only once when it has ended", async () => {
  const server = await startServer({ config: { agent } });
  const { id } = await server.submit({ command: ["sleep", "600"], resources: "cpus:1;mem:64" });
  const first = await until(async () => (await server.get(EVER)).usage[0]?.cpuHours);
  await until(async () => (await server.get(EVER)).usage[0].cpuHours > first);
  await server.call("POST", `/v1/jobs/${id}/kill`);
  const job = await server.ended(id);
  expect((await server.get(EVER)).usage).toEqual([row("admin", job.queue, hoursOf(job))]);
});

it("the jobs of a released store are counted, once", async () => {
  const { options, jobs } = releasedFolder();
  const hours = hoursOf(...jobs.filter(({ user }) => user === "ada"));
  for (let start = 0; start < 2; start++) {
    const server = await startServer({ ...options, args: ["--no-agent"] });
    await until(async () => (await server.get(`${EVER}&user=ada`)).usage.length > 0);
    expect((await server.get(`${EVER}&user=ada`)).usage).toEqual([row("ada", "root.research", hours)]);
    await server.kill();
  }
});

describe.skipIf(!hasEtcd)("in etcd", () => {
  it("an attempt that was lost and taken back counts once", async (context) => {
    const { open, script, signal } = await setUpOnEtcd(context, { agentGraceSeconds: 1 });
    const leader = await open();
    const worker = await open({ id: "a" });
    const job = await leader.submit(script("await end"));
    await allRun(job);
    await worker.close();
    await until(() => job.tasks[0].attempt === 2);
    const usage = () => usageBetween(leader.store, leader.jobs(), "2000-01-01", "2999-12-31");
    expect(usage()).toEqual([row("default", job.queue, hoursOf(job))]);
    await open({ id: "a" });
    signal("end");
    expect(await job.finished).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1 }] });
    expect(usage()).toEqual([row("default", job.queue, hoursOf(job))]);
  });

  it("usage is exact though leaders are killed as tasks end", async ({ onTestFinished }) => {
    const etcd = await startEtcd();
    onTestFinished(etcd.close);
    const config = { etcd: { urls: etcd.urls, leaseSeconds: 2 }, agent };
    let [server] = await Promise.all([startServer({ config }), startAgent({ config })]);
    const { id } = await server.submit({ command: ["sleep", "0.1"], count: 120, resources: "cpus:1;mem:64" });
    for (const finished of [10, 60]) {
      await until(async () => (await server.job(id)).taskStates.TASK_FINISHED >= finished);
      await server.kill();
      server = await startServer({ config });
    }
    const job = await server.ended(id);
    expect(job.state).toBe("JOB_FINISHED");
    expect((await server.get(EVER)).usage).toEqual([row("admin", job.queue, hoursOf(job))]);
  });
});
