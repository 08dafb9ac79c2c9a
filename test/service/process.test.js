// Starting, stopping, and what the process keeps from its tasks.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { readAddress } from "../../dist/runtime/service/home.js";
import { cleanUp, clientOf, SMALL, startServer, temporaryFolder, until } from "../support/service.js";

afterEach(cleanUp);

const isRoot = process.getuid() === 0;
const has = (program, flag) => spawnSync(program, [flag]).status === 0;
const NO_AGENT = ["--no-agent"];
const modeOf = (path) => statSync(path).mode & 0o777;
const statusFor = async ({ url }, token) => (await clientOf(url, token).request("GET", "/v1/status")).status;

async function shell(server, script) {
  const { id } = await server.submit({ command: ["sh", "-c", script] });
  return server.output(id, "?follow=true");
}

describe("the administrator's token", () => {
  test("it is private, outlasts a restart, and is replaced when its file is removed or it is revoked", async () => {
    const workDir = join(temporaryFolder(), "new");
    const start = () => startServer({ workDir, args: NO_AGENT, prefix: ["sh", "-c", 'umask 077; exec "$@"', "-"] });
    const first = await start();
    expect([workDir, join(workDir, "token"), join(workDir, "server.json")].map(modeOf)).toEqual([0o711, 0o600, 0o644]);
    expect(readAddress(workDir)).toMatchObject({ url: first.url, pid: first.child.pid });
    const ann = await first.as("ann");
    await first.kill();
    const holders = readdirSync(workDir).filter(
      (name) => name !== "socket" && readFileSync(join(workDir, name)).includes(first.token.slice(-43)),
    );
    expect(holders).toEqual(["token"]);

    const second = await start();
    expect(second.token).toBe(first.token);
    await second.stop();
    rmSync(join(workDir, "token"));

    const third = await start();
    expect([await statusFor(third, first.token), await statusFor(third, ann.token)]).toEqual([401, 200]);
    const { id } = (await third.get("/v1/tokens")).tokens.find(({ admin }) => admin);
    await third.call("DELETE", `/v1/tokens/${id}`);
    await third.stop();

    const fourth = await start();
    expect([await statusFor(fourth, third.token), await statusFor(fourth, fourth.token)]).toEqual([401, 200]);
  });

  test.each([
    [0o640, "chmod 600"],
    [0o600, "not a token"],
  ])("unfit file %# is refused, and left as it is", async (mode, message) => {
    const workDir = temporaryFolder();
    writeFileSync(join(workDir, "token"), "mine");
    chmodSync(join(workDir, "token"), mode);
    await expect(startServer({ workDir })).rejects.toThrow(message);
    expect(readFileSync(join(workDir, "token"), "utf8")).toBe("mine");
  });
});

test("a second server gets neither the directory nor the port, and disturbs nothing", async () => {
  const server = await startServer({ args: NO_AGENT });
  await expect(startServer({ workDir: server.workDir })).rejects.toThrow("another server");
  expect(readAddress(server.workDir).url).toBe(server.url);
  const workDir = temporaryFolder();
  await expect(startServer({ workDir, listen: new URL(server.url).host })).rejects.toThrow("already in use");
  expect(existsSync(join(workDir, "jobs.db"))).toBe(false);
});

test.each([
  [{ listen: "7420" }, "HOST:PORT"],
  [{ args: ["--tls-key", "key.pem"] }, "go together"],
  [{ args: ["--run-as", "no-such-user"] }, "no such user"],
  [{ config: { agent: { id: ".." } } }, "URL's path"],
  [{ config: { etcd: { prefix: "/a/" } } }, "etcd.urls: is missing"],
])("it does not start with %j", async (options, message) => {
  await expect(startServer(options)).rejects.toThrow(message);
});

test("SIGTERM answers who waits, cuts off who follows, and leaves tasks running", async () => {
  const server = await startServer();
  const gate = join(temporaryFolder(), "gate");
  const { id } = await server.submit({
    command: ["sh", "-c", `echo a; until [ -e ${gate} ]; do sleep 0.2; done; echo b`],
  });
  const waiting = server.get(`/v1/jobs/${id}?waitSeconds=60`);
  const follower = (await server.fetch(`/v1/jobs/${id}/logs?follow=true`)).body.getReader();
  await follower.read();
  const cutOff = follower.read().catch(() => "cut off");
  const silent = connect(new URL(server.url).port, "127.0.0.1").on("error", () => undefined);
  await once(silent, "connect");
  expect(await server.stop()).toBe(0);
  expect([(await waiting).state, await cutOff]).toEqual(["JOB_RUNNING", "cut off"]);
  expect(readAddress(server.workDir)).toBeUndefined();

  const next = await startServer({ workDir: server.workDir });
  writeFileSync(gate, "");
  expect((await next.ended(id)).tasks).toMatchObject([{ state: "TASK_FINISHED", attempt: 1 }]);
  expect(await next.output(id)).toBe("a\nb\n");
});

test.runIf(has("prlimit", "--version"))("while it cannot write, it reads; and it recovers by itself", async () => {
  const server = await startServer({ args: NO_AGENT });
  const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
  const ann = await server.as("ann");
  await ann.submit({ id: "before" });
  limitFiles(0);
  const refused = await ann.request("POST", "/v1/jobs", { command: ["true"], resources: SMALL });
  expect(refused).toMatchObject({ status: 503, body: { error: { code: "STORAGE_FAILED" } } });
  await server.logged("store failed");
  expect(await ann.request("GET", "/health")).toMatchObject({ status: 503, body: { status: "unavailable" } });
  expect((await ann.get("/v1/jobs")).jobs).toMatchObject([{ id: "before" }]);
  expect(await ann.get("/metrics")).toContain("fairlot_store_up 0");
  limitFiles("unlimited");
  await until(async () => (await ann.request("GET", "/health")).status === 200);
});

describe("tasks", () => {
  const env = { SERVICE_KEY: "hunter2" };

  test("get the service's environment only if the config says so", async () => {
    expect(await shell(await startServer({ env }), "echo -$SERVICE_KEY-")).toBe("--\n");
    const config = { agent: { inheritEnv: true } };
    expect(await shell(await startServer({ env, config }), "echo -$SERVICE_KEY-")).toBe("-hunter2-\n");
  });

  test.runIf(isRoot)("of root's service run as a uid of their own, and can read none of its secrets", async () => {
    const server = await startServer({ env });
    const files = [
      ...["token", "jobs.db", "jobs.db-wal"].map((name) => join(server.workDir, name)),
      `/proc/${server.child.pid}/environ`,
    ];
    const script = `id -u; for file in ${files.join(" ")}; do LC_ALL=C cat $file 2>&1; done`;
    const denials = files.map((file) => `cat: ${file}: Permission denied\n`);
    expect(await shell(server, script)).toMatch(new RegExp(`^2\\d{9}\n${denials.join("")}$`));
  });

  test.runIf(isRoot)("run as root if the operator says so", async () => {
    const server = await startServer({ args: ["--run-as", "root"], config: { agent: { runAs: "nobody" } } });
    expect(await shell(server, "id -un")).toBe("root\n");
  });
});

describe("the network", () => {
  test("beyond loopback it needs TLS or --insecure, and tells local commands a local address", async () => {
    const workDir = temporaryFolder();
    await expect(startServer({ listen: "0.0.0.0:0", workDir })).rejects.toThrow(/--tls-cert.*--insecure/);
    expect(existsSync(join(workDir, "jobs.db"))).toBe(false);
    const hasWarned = (server) => server.logs().some(({ code }) => code === "NO_TLS");
    const open = await startServer({ listen: "0.0.0.0:0", args: NO_AGENT, insecure: true });
    expect([hasWarned(open), new URL(open.url).hostname]).toEqual([true, "127.0.0.1"]);
    expect(hasWarned(await startServer({ args: NO_AGENT }))).toBe(false);
  });

  test.runIf(has("openssl", "version"))("with TLS, its address is one that its certificate is for", async () => {
    const [own, other] = [temporaryFolder(), temporaryFolder()].map((cwd) => {
      const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
      execFileSync("openssl", [...words.split(" "), "-addext", "subjectAltName=DNS:localhost"], { cwd, stdio: "pipe" });
      return { cert: join(cwd, "cert"), key: join(cwd, "key") };
    });
    const start = (key) => startServer({ args: [...NO_AGENT, "--tls-cert", own.cert, "--tls-key", key] });
    await expect(start(other.key)).rejects.toThrow("cannot use the certificate");
    const server = await start(own.key);
    const { url, caFile } = readAddress(server.workDir);
    expect(url).toMatch(/^https:\/\/localhost:/);
    const headers = { authorization: `Bearer ${server.token}` };
    const [response] = await once(get(`${url}/v1/status`, { ca: readFileSync(caFile), headers }), "response");
    expect(response.resume().statusCode).toBe(200);
    expect(await server.stop()).toBe(0);
  });
});
