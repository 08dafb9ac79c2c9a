import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { freePort } from "../support/etcd.js";
import { cleanUp, startServer, temporaryFolder, until } from "../support/service.js";
import { AGENT, failure, localService, shellAt } from "./remote-support.js";

afterEach(cleanUp);

/** Passes connections on to the server, but cuts the first `losses` of them just as the answer comes. */
async function lossyLineTo(server, losses) {
  const line = { connections: 0 };
  const relay = createServer((near) => {
    const far = connect(new URL(server.url).port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => undefined);
    near.pipe(far);
    if (line.connections++ >= losses) far.pipe(near);
    else far.once("data", () => (near.destroy(), far.destroy()));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  return Object.assign(line, { url: `http://127.0.0.1:${relay.address().port}` });
}

test("with no server, the error says how to get one", async () => {
  const { server, fairlot } = await localService();
  await server.kill();
  expect(await fairlot("submit", "true")).toEqual(
    failure(/^error: no server is running here.* has ended.*`fairlot serve`/),
  );
  rmSync(join(server.workDir, "server.json"));
  expect(await fairlot("jobs")).toEqual(failure(/^error: no server is running here.*server\.json.*--server URL/));
});

test("no token goes to whoever has taken a killed server's port, or its process's number", async () => {
  const { server, fairlot, start } = await localService();
  const waiter = start(["submit", "--wait", "--id", "long", "--cpus", "99", "true"]);
  await until(() => waiter.output.stderr.includes("can never fit"));
  await server.kill();
  let connections = 0;
  const successor = createServer((socket) => (connections++, socket.destroy()));
  await until(() => waiter.output.stderr.includes("still waiting for long"));
  await once(successor.listen(new URL(server.url).port, "127.0.0.1"), "listening");
  onTestFinished(() => void successor.close());

  const ended = failure(/no server is running here, as that of .* \(process \d+\) has ended/);
  expect(await fairlot("jobs")).toEqual(ended);
  expect(await fairlot("jobs", "--server", server.url)).toEqual(ended);
  expect(await start(["jobs"], { FAIRLOT_TOKEN: server.token }).ended).toEqual(ended);
  if (process.platform === "linux") {
    const file = join(server.workDir, "server.json");
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), pid: process.pid }));
    expect(await fairlot("jobs")).toEqual(ended);
  }

  await startServer({ workDir: server.workDir, config: { agent: AGENT } });
  await fairlot("kill", "long");
  expect([(await waiter.ended).status, connections]).toEqual([143, 0]);
});

test("--wait with the local server's URL outlasts its restart", async () => {
  const listen = `127.0.0.1:${await freePort()}`;
  const { server, start, ok } = await localService({}, { listen });
  const waiter = start(["submit", "--server", server.url, "--wait", "--id", "long", "--cpus", "99", "true"]);
  await until(() => waiter.output.stderr.includes("can never fit"));
  await server.stop();
  await startServer({ workDir: server.workDir, config: { agent: AGENT }, listen });
  await ok("kill", "long");
  expect((await waiter.ended).status).toBe(143);
});

test("the token that was found goes only to the server that was found with it", async () => {
  const { server, fairlot, start, ok, write } = await localService();
  const other = await lossyLineTo(server, 0);
  expect(await fairlot("jobs", "--server", other.url)).toEqual(failure(/no token for http:.*--token-file/));
  expect(await start(["jobs"], { FAIRLOT_SERVER: other.url }).ended).toEqual(failure(/no token for/));
  expect(other.connections).toBe(0);
  await ok("jobs", "--server", server.url);
  expect((await start(["jobs"], { FAIRLOT_SERVER: other.url, FAIRLOT_TOKEN: server.token }).ended).status).toBe(0);
  await shellAt(temporaryFolder()).ok("jobs", "--work-dir", server.workDir);

  write("two", "one\ntwo\n");
  expect(await fairlot("jobs", "--token-file", "two")).toEqual(failure(/two must hold one token/));
  expect(await fairlot("jobs", "--server", "localhost:7420")).toEqual(failure(/not a server's URL/));
  rmSync(join(server.workDir, "token"));
  expect(await fairlot("jobs")).toEqual(failure(/cannot read the token in .*: no such file.*\$FAIRLOT_TOKEN/));
});

test("servers are tried in turn, and if all fail, each cause is told", async () => {
  const { server, start } = await localService();
  const [gone, broken] = [await startServer({ args: ["--no-agent"] }), await lossyLineTo(server, Infinity)];
  await gone.stop();
  const ask = (urls, ...args) => start([...args, "--server", urls.join()], { FAIRLOT_TOKEN: server.token }).ended;
  expect(await ask([gone.url, broken.url, server.url], "jobs")).toMatchObject({ status: 0, stderr: "" });
  expect(await ask([gone.url, broken.url], "jobs")).toEqual(
    failure(/no server is running at .* connection to .* broke/),
  );
  // A second token would be one that nobody holds.
  expect(await ask([broken.url, server.url], "token", "create", "ann")).toEqual(failure(/broke/));
  expect((await server.get("/v1/tokens")).tokens.filter(({ user }) => user === "ann")).toHaveLength(1);
});

test("a submission whose answer is lost is repeated, and stored once", async () => {
  const { server, start } = await localService();
  const submit = ({ url }) =>
    start(["submit", "--clean", "--server", url, "true"], { FAIRLOT_TOKEN: server.token }).ended;
  const ids = async () => (await server.get("/v1/jobs")).jobs.map(({ id }) => id);
  const { status, stdout } = await submit(await lossyLineTo(server, 1));
  expect({ status, ids: await ids() }).toEqual({ status: 0, ids: [stdout.trim()] });

  const unanswered = await submit(await lossyLineTo(server, Infinity));
  expect(await ids()).toHaveLength(2);
  expect(unanswered).toEqual(failure(`may have been stored: repeat the command with --id ${(await ids())[0]},`));
});

test.each(["stop", "kill"])("--wait outlasts the server's %s, and finds it on its new port", async (end) => {
  const { server, start } = await localService();
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  const script = "until [ -e go ]; do sleep 0.05; done; exit 5";
  const waiter = start(["submit", "--wait", "--id", "long", "--cwd", folder, "sh", "-c", script]);
  await until(async () => waiter.output.stdout && (await server.job("long")).taskStates.TASK_RUNNING);
  await server[end]();
  await until(() => waiter.output.stderr.includes("still waiting for long"));
  await startServer({ workDir: server.workDir, config: { agent: AGENT } });
  writeFileSync(join(folder, "go"), "");
  expect(await waiter.ended).toMatchObject({ status: 5, stdout: "long\n" });
});

test("a certificate is trusted through server.json or --ca-file, and else the error says so", async () => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(temporaryFolder(), name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const files = ["-keyout", key, "-out", cert];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files], { stdio: "pipe" });
  const { server, ok } = await localService({}, { args: ["--tls-cert", cert, "--tls-key", key] });
  const id = (await ok("submit", "--wait", "--", "seq", "500000")).trim();
  const numbers = Array.from({ length: 500_000 }, (_, index) => `${index + 1}\n`).join("");
  const env = { FAIRLOT_TOKEN: server.token };
  const reader = shellAt(temporaryFolder()).start(["logs", id, "--server", server.url, "--ca-file", cert], env);
  expect((await reader.ended).stdout === numbers).toBe(true);
  const afar = shellAt(temporaryFolder());
  const ask = (url, ...flags) => afar.start(["jobs", "--server", url, ...flags], { FAIRLOT_TOKEN: server.token }).ended;
  expect(await ask(server.url, "--ca-file", cert)).toMatchObject({ status: 0, stderr: "" });
  expect(await ask(server.url)).toEqual(failure(/certificate of https:.* is not trusted .*--ca-file FILE/));
  expect(await ask(server.url, "--ca-file", key)).toEqual(failure(/holds no certificate/));
  expect(await ask(server.url.replace("127.0.0.1", "localhost"), "--ca-file", cert)).toEqual(failure(/another name/));
  expect(await ask(server.url.replace("https", "http"))).toEqual(failure(/if it has TLS, use https/));
  const plain = await startServer({ args: ["--no-agent"] });
  expect(await ask(plain.url.replace("http", "https"))).toEqual(failure(/does not speak TLS/));
});
