import { join } from "node:path";
import Database from "libsql";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { releasedFolder, releasedPrefix } from "../support/released-stores.js";
import { cleanUp, clientOf, startServer } from "../support/service.js";

afterEach(cleanUp);

async function expectWhole({ options, token, jobs }) {
  const reader = await startServer({ ...options, args: ["--no-agent"] });
  expect((await reader.get("/v1/jobs")).jobs.map(({ id }) => id)).toEqual(jobs.map(({ id }) => id));
  for (const job of jobs) expect(await reader.job(job.id)).toMatchObject(job);
  expect((await clientOf(reader.url, token).get("/v1/status")).caller).toMatchObject({ user: "ada", admin: false });
  await reader.stop();

  const config = {
    ...options.config,
    agentGraceSeconds: 1,
    agent: { id: "node-1", resources: "cpus:4;mem:1024;gpus:0" },
  };
  const server = await startServer({ ...options, config, args: ["--agent"] });
  expect((await server.get("/v1/agents")).agents[0].state).toMatch(/^drain/);
  await server.call("DELETE", "/v1/agents/node-1/drain");
  expect((await server.ended("pending")).state).toBe("JOB_FINISHED");
  const { state, tasks } = await server.ended("running");
  expect([state, tasks[0]]).toMatchObject(["JOB_FINISHED", { attempt: 2, earlier: [{ state: "TASK_LOST" }] }]);
  await server.stop();
}

it("a released data folder opens whole, and is raised to format 2", async () => {
  const released = releasedFolder();
  await expectWhole(released);
  const database = new Database(join(released.options.workDir, "jobs.db"));
  expect(database.prepare("PRAGMA user_version").raw().get([])).toEqual([2]);
  database.close();
});

describe.skipIf(!hasEtcd)("a released prefix in etcd", () => {
  let etcd;
  beforeAll(async () => (etcd = await startEtcd()).close);
  const formatOf = (prefix) => etcd.get(`${prefix}cluster/-/format`).entries[0].value;

  it("opens whole, and is raised to format 2", async () => {
    const released = releasedPrefix(etcd);
    // This agent is another holder of that id, so the running task keeps its grace period, by default a minute.
    for (const { key, value } of etcd.get("--prefix", `${released.prefix}work/node-1/assignment/`).entries) {
      etcd.control("put", key, JSON.stringify({ ...JSON.parse(value), agentGraceSeconds: 1 }));
    }
    await expectWhole(released);
    expect(formatOf(released.prefix)).toBe("2");
  });

  it.each(["cluster/-/leader", "agents/node-1/presence"])("is left as it is while a process holds %s", async (key) => {
    const { options, prefix } = releasedPrefix(etcd);
    etcd.control("put", prefix + key, "{}");
    await expect(startServer(options)).rejects.toThrow(/in use by an earlier Fairlot.*stop all of its servers/);
    expect(formatOf(prefix)).toBe("1");
  });
});
