import { existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { failure, shellAt } from "../cli/remote-support.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { cleanUp, clientOf, startServer, temporaryFolder, until } from "../support/service.js";

const agent = { id: "node", resources: "cpus:2;mem:1024;gpus:0" };
const HEADER = '{"kind":"fairlot-backup","format":2,"createdAt":0}\n';
const USAGE = "/v1/usage?from=2000-01-01&to=2999-01-01&user=ann";
let etcd;
let prefixes = 0;
beforeAll(async () => (hasEtcd ? (etcd = await startEtcd()).close : undefined));
afterEach(cleanUp);

/** A store that is empty, and the commands for it. */
function storeOf(kind, agentGraceSeconds) {
  const workDir = temporaryFolder();
  const prefix = `/backup-${++prefixes}/`;
  const config = { agent, agentGraceSeconds, ...(kind === "etcd" && { etcd: { urls: etcd.urls, prefix } }) };
  const configFile = join(temporaryFolder(), "config.json");
  writeFileSync(configFile, JSON.stringify(config));
  const { fairlot } = shellAt(workDir);
  return {
    ...{ workDir, prefix, fairlot },
    serve: () => startServer({ workDir, config, args: ["--agent"] }),
    run: (verb, file) => fairlot(verb, "--config", configFile, file),
  };
}

function fileWith(bytes) {
  const file = join(temporaryFolder(), "backup");
  if (bytes) writeFileSync(file, bytes);
  return file;
}

const moves = hasEtcd ? ["embedded etcd", "etcd embedded"] : ["embedded embedded"];

it.each(moves.map((move) => move.split(" ")))("a busy %s store is restored to %s", async (from, to) => {
  const [source, target, file] = [storeOf(from, 1), storeOf(to, 1), fileWith()];
  const server = await source.serve();
  const { token } = await server.as("ann");
  const done = await server.ended((await server.submit({ id: "z/done", user: "ann", env: { KEY: "é\u2028" } })).id);
  await server.submit({ id: "running", command: ["sleep", "600"], graceSeconds: 0 });
  await until(async () => (await server.job("running")).tasks[0].state === "TASK_RUNNING");
  await server.call("PUT", "/v1/agents/node/drain");
  await server.submit({ id: "a-waiting" });
  await server.call("POST", "/v1/jobs/a-waiting/change", { priority: 7 });
  const usage = await server.get(USAGE);

  let saved;
  void source.run("backup", file).then((result) => (saved = result));
  while (!saved)
    await server.call("DELETE", `/v1/tokens/${(await server.call("POST", "/v1/tokens", { user: "x" })).id}`);
  expect(saved).toMatchObject({ status: 0, stderr: expect.stringMatching(/Saved 3 jobs \(2 open\)/) });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(String(gunzipSync(readFileSync(file)))).not.toMatch(/-\/(identity|leader|format)|\/presence/);
  expect(await source.run("restore", file)).toMatchObject(failure(/never replaces|another cluster/));
  await server.stop();

  const restored = await target.run("restore", file);
  expect(restored).toMatchObject({ status: 0, stdout: "running\na-waiting\n" });
  expect(restored.stderr).toMatch(/may have run since. They are held/);
  expect(await target.run("restore", file)).toMatchObject(failure(/never replaces/));
  const next = await target.serve();
  expect((await next.get("/v1/jobs")).jobs.map(({ id }) => id)).toEqual(["a-waiting", "running", "z/done"]);
  expect(await next.job("z/done")).toEqual(done);
  expect(await next.job("a-waiting")).toMatchObject({ held: true, priority: 7 });
  expect(await clientOf(next.url, token).get(USAGE)).toEqual(usage);

  await next.call("DELETE", "/v1/agents/node/drain");
  await next.ended((await next.submit()).id);
  expect((await next.job("a-waiting")).state).toBe("JOB_PENDING");
  const taskOf = async (id) => (await next.job(id)).tasks[0];
  await until(async () => (await taskOf("running")).attempt === 2);
  expect(await taskOf("running")).toMatchObject({ state: "TASK_PENDING", earlier: [{ state: "TASK_LOST" }] });
  await target.fairlot("release", "running");
  await until(async () => (await taskOf("running")).state === "TASK_RUNNING");
  expect(await target.fairlot("release", "a-waiting")).toMatchObject({ status: 0 });
  expect((await next.ended("a-waiting")).state).toBe("JOB_FINISHED");
});

it("a job that has ended since the backup gets its true end, and does not run again", async () => {
  const [store, file] = [storeOf("embedded"), fileWith()];
  const signal = join(store.workDir, "end");
  const server = await store.serve();
  const { id } = await server.submit({ command: ["sh", "-c", 'until [ -e "$0" ]; do sleep 0.05; done', signal] });
  await until(async () => (await server.job(id)).tasks[0].state === "TASK_RUNNING");
  await store.run("backup", file);
  writeFileSync(signal, "");
  const { tasks } = await server.ended(id);
  await server.stop();
  for (const name of ["jobs.db", "jobs.db-wal", "jobs.db-shm"]) rmSync(join(store.workDir, name), { force: true });
  expect(await store.run("restore", file)).toMatchObject({ status: 0, stdout: `${id}\n` });
  const { startedAt, finishedAt } = tasks[0];
  const ended = await (await store.serve()).ended(id);
  expect(ended).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1, startedAt, finishedAt }] });
});

it("an administrator can finish a job that has succeeded since, and tell the restore's holds from others", async () => {
  const [source, target, file] = [storeOf("embedded"), storeOf("embedded"), fileWith()];
  const server = await source.serve();
  await server.call("PUT", "/v1/agents/node/drain");
  await server.submit({ id: "done", count: 2 });
  await server.submit({ id: "next", after: ["done"] });
  await server.submit({ id: "rescue", afterFailure: ["done"] });
  await server.submit({ id: "parked", hold: true });
  expect(await source.fairlot("finish", "done")).toMatchObject(failure(/is not held/));
  await source.run("backup", file);
  await server.stop();
  const { stdout, stderr } = await target.run("restore", file);
  expect([stdout, stderr]).toEqual(["done\nnext\nrescue\n", expect.stringMatching(/held already.*: parked\n/)]);

  const next = await target.serve();
  expect((await target.fairlot("why", "done")).stdout).toMatch(/a restore has held it/i);
  expect((await target.fairlot("why", "parked")).stdout).toMatch(/held until it is released/);
  const user = clientOf(next.url, (await next.as("ann")).token);
  expect((await user.fetch("/v1/jobs/done/finish", { method: "POST" })).status).toBe(403);
  expect(await target.fairlot("finish", "done")).toMatchObject({ status: 0 });
  const tasks = Array(2).fill({ state: "TASK_FINISHED" });
  expect(await next.ended("done")).toMatchObject({
    state: "JOB_FINISHED",
    message: expect.stringMatching(/administrator/),
    tasks,
  });
  expect((await next.ended("rescue")).message).toMatch(/can never start.*has succeeded/);
  await next.call("DELETE", "/v1/agents/node/drain");
  await target.fairlot("release", "next");
  expect((await next.ended("next")).state).toBe("JOB_FINISHED");
});

it("a file that is damaged or another's changes nothing, and a backup replaces no file", async () => {
  const store = storeOf("embedded");
  const cases = [
    [gzipSync(`${HEADER}["a/b/c",1]\n`).subarray(0, -4), /damaged, cut short/],
    [gzipSync(`${HEADER}["a/b/c",1]\n["secret\n`), /damaged at line 3\n$/],
    [gzipSync("notes\n"), /not from `fairlot backup`/],
    [gzipSync(HEADER.replace("2", "99")), /newer Fairlot/],
    [undefined, /ENOENT/],
  ];
  for (const [bytes, message] of cases)
    expect(await store.run("restore", fileWith(bytes))).toMatchObject(failure(message));
  expect(await store.run("backup", fileWith())).toMatchObject(failure(/there is no job database/));
  expect(readdirSync(store.workDir)).toEqual([]);

  const file = fileWith(gzipSync(HEADER));
  expect((await store.run("restore", file)).status).toBe(0);
  expect(await store.run("backup", file)).toMatchObject(failure(/is there already/));
});

it("a job that runs again after a restore shows the output of its new run", async () => {
  const [store, file] = [storeOf("embedded"), fileWith()];
  const run = async (server) => {
    await server.call("POST", "/v1/jobs/again/release");
    const { tasks } = await server.ended("again");
    const output = await (await server.fetch("/v1/jobs/again/logs")).text();
    await server.stop();
    return [output, `${tasks[0].sandboxPath}\n`];
  };
  const first = await store.serve();
  await first.submit({ id: "again", hold: true, command: ["printenv", "FAIRLOT_SANDBOX"] });
  await store.run("backup", file);
  const [before] = await run(first);
  for (const name of readdirSync(store.workDir)) if (name.startsWith("jobs.db")) rmSync(join(store.workDir, name));
  await store.run("restore", file);
  const [after, expected] = await run(await store.serve());
  expect(after).toBe(expected);
  expect(after).not.toBe(before);
});

describe.skipIf(!hasEtcd)("with etcd", () => {
  it("a restore that was cut off keeps servers out, and can be run again", async () => {
    const store = storeOf("etcd");
    etcd.control("put", `${store.prefix}cluster/-/format`, '{"restore":"earlier"}');
    etcd.control("put", `${store.prefix}agents/half/drain`, "true");
    await expect(store.serve()).rejects.toThrow(/has a restore that has not ended/);
    const drains = Array.from({ length: 300 }, (_, n) => `["agents/${n}/drain",true]\n`).join("");
    const file = fileWith(gzipSync(`${HEADER}["cluster/-/identity","old"]\n${drains}`));
    expect((await store.run("restore", file)).status).toBe(0);
    expect(etcd.get("--prefix", store.prefix).entries).toHaveLength(301);

    await store.serve();
    const unsaved = fileWith();
    expect(await store.fairlot("backup", unsaved)).toMatchObject(failure(/keeps its jobs in etcd/));
    expect(existsSync(unsaved)).toBe(false);
  });
});
