import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { checkHistory } from "../support/failures/history.js";
import { RESOURCES, Stream } from "../support/failures/stream.js";
import { cleanUp, startAgent, startServer, until } from "../support/service.js";

const config = { etcd: { leaseSeconds: 3, historySeconds: 3600 }, agentGraceSeconds: 600, placement: "spread" };

// Restarting servers on a busy machine can take most of the usual limit. Each wait has a limit of its own.
vi.setConfig({ testTimeout: 300_000 });

/** The tests share the processes, and each leaves all of them running. */
describe.skipIf(!hasEtcd)("three members, two servers and three agents lose, repeat and overcommit nothing", () => {
  let etcd, servers, agents, stream, longStarts;

  const serve = (workDir, changes) =>
    startServer({ workDir, config: { ...config, ...changes }, args: ["--etcd", String(etcd.urls)] });
  const join = ({ id, workDir }) =>
    startAgent({ workDir, config, args: ["--etcd", String(etcd.urls), "--id", id, "--resources", RESOURCES] });
  const leads = async (server) => (await server.get("/v1/status")).isLeader;
  const healthOf = async (server) => (await server.request("GET", "/health")).status;
  const agentStates = async () => (await servers[0].get("/v1/agents")).agents.map(({ state }) => state);

  /** As indices: the leader, and the other. */
  const roles = () =>
    until(async () => {
      const [first, second] = await Promise.all(servers.map(leads));
      return first !== second && (first ? [0, 1] : [1, 0]);
    });

  async function finish() {
    const jobs = await stream.finish();
    const leaders = await checkHistory(etcd);
    expect(
      stream.refusals.filter(({ status, code }) => status !== 503 || !["STORAGE_FAILED", "UNAVAILABLE"].includes(code)),
    ).toEqual([]);
    return { jobs, leaders };
  }

  beforeAll(async () => {
    etcd = await startEtcd({ size: 3 });
    servers = await Promise.all([serve(), serve()]);
    agents = await Promise.all(["a", "b", "c"].map((id) => join({ id })));
  });
  afterAll(() => cleanUp().finally(etcd?.close));

  beforeEach(async () => {
    await until(async () => String(await agentStates()) === "ready,ready,ready");
    longStarts = await (stream = new Stream(servers)).start(3);
  });
  afterEach(() => {
    for (const server of servers) server.resume();
    return stream.stop();
  });

  it("when the leader is killed, and the other takes over", async () => {
    const [leader, other] = await roles();
    await servers[leader].kill();
    await until(() => leads(servers[other]));
    await stream.flows();
    servers[leader] = await serve(servers[leader].workDir);
    stream.expectLongJobsUndisturbed((await finish()).jobs);
  });

  it("when the leader is paused past its lease, and its writes are fenced as it resumes", async () => {
    const [leader, other] = (await roles()).map((index) => servers[index]);
    leader.pause();
    await until(() => leads(other));
    await stream.flows();
    // It wakes to the jobs and reports from before its lease lapsed, and acts on them.
    leader.resume();
    await until(async () => !(await leads(leader)));
    await stream.flows();
    const { jobs, leaders } = await finish();
    const pids = leaders.map((name) => name.split(":").at(-1)).join(" ");
    expect(pids).toContain(`${leader.child.pid} ${other.child.pid}`);
    stream.expectLongJobsUndisturbed(jobs);
  });

  /** The first long job, with its agent's index. */
  const victim = () => [longStarts[0].jobId, agents.findIndex(({ workDir }) => workDir === longStarts[0].workDir)];

  it("when an agent is killed and comes back, and its tasks live on", async () => {
    const [, index] = victim();
    await agents[index].kill();
    agents[index] = await join(agents[index]);
    // The second time, only after its lease has lapsed.
    await agents[index].kill();
    await until(async () => (await agentStates())[index] === "away");
    agents[index] = await join(agents[index]);
    const from = stream.diary.length;
    await until(() =>
      stream.diary.slice(from).some(({ event, workDir }) => event === "start" && workDir === agents[index].workDir),
    );
    stream.expectLongJobsUndisturbed((await finish()).jobs);
  });

  it("when the member that leads etcd dies", async () => {
    const member = await until(() => {
      const rows = etcd
        .control("endpoint", "status")
        .split("\n")
        .map((row) => row.split(", "));
      return etcd.members.find(({ url }) => rows.some((row) => row[0] === url && row[4] === "true"));
    });
    await member.kill();
    await stream.flows();
    const jobs = await stream.finish();
    member.start();
    await until(() =>
      fetch(`${member.url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    await checkHistory(etcd);
    stream.expectLongJobsUndisturbed(jobs);
  });

  it("when all of etcd is away: tasks go on, submissions fail clearly, and all resumes", async () => {
    await Promise.all(etcd.members.map((member) => member.kill()));
    const from = stream.refusals.length;
    const message = expect.stringMatching(/^etcd at 127\.0\.0\.1:\d+: .*submit it again with the id/);
    expect(await until(() => stream.refusals[from])).toEqual({ status: 503, code: "STORAGE_FAILED", message });
    for (const server of servers) {
      await until(async () => (await healthOf(server)) === 503);
      expect((await server.job(longStarts[0].jobId)).state).toBe("JOB_RUNNING");
    }
    for (const member of etcd.members) member.start();
    await stream.flows();
    for (const server of servers) await until(async () => (await healthOf(server)) === 200);
    stream.expectLongJobsUndisturbed((await finish()).jobs);
  });

  // Last, since it shortens the grace period. It also restarts the servers in turn, as an upgrade would.
  it("when an agent stays away, its tasks are retried, and the old ones never run again", async () => {
    for (const [at, server] of servers.entries()) {
      await server.stop();
      servers[at] = await serve(server.workDir, { agentGraceSeconds: 4 });
    }
    await stream.flows();
    // Tasks keep the grace period that they started with.
    await finish();
    longStarts = await (stream = new Stream(servers)).start(3);
    const [id, index] = victim();
    await agents[index].kill();
    await until(() => stream.eventsOf(id).length === 2);
    await until(async () => (await agentStates())[index] === "away");
    agents[index] = await join(agents[index]);
    await until(() => agents[index].logs().some(({ code }) => code === "TASKS_KILLED"));
    await stream.flows();
    const [task] = (await finish()).jobs.get(id).tasks;
    expect(stream.eventsOf(id)).toEqual(["start 1", "start 2", "end 2"]);
    expect(task.earlier).toMatchObject([{ reason: "REASON_AGENT_LOST", agentId: agents[index].id }]);
    expect(task.agentId).not.toBe(agents[index].id);
  });
});
