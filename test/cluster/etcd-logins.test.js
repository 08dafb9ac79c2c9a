import { once } from "node:events";
import { connect, createServer } from "node:http2";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { LoginBackoff } from "../../dist/runtime/cluster/store/etcd/login-backoff.js";
import { allRun, setUp, until } from "../support/clusters.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";

const USERS = [
  ...["user add root:secret", "user grant-role root root", "user add lab:right", "role add lab"],
  ...["role grant-permission --prefix lab readwrite /fairlot/", "user grant-role lab lab"],
];

async function setUpEtcd(context) {
  const etcd = await startEtcd({ flags: ["--bcrypt-cost=4"] });
  context.onTestFinished(etcd.close);
  for (const words of USERS) etcd.control(...words.split(" "));
  const tools = setUp({ etcd: { urls: etcd.urls, user: "lab", password: "right" } }, context);
  return { etcd, ...tools, asRoot: (...words) => etcd.control("--user=root:secret", ...words) };
}

/** Passes gRPC on to etcd, but refuses compaction as etcd does from 3.4.42 on, while `isDenying`. */
async function startStrictProxy(url) {
  const upstream = connect(url).on("error", () => undefined);
  const proxy = { isDenying: true, denied: 0, passed: 0 };
  const server = createServer().on("stream", (stream, headers) => {
    stream.on("error", () => undefined);
    if (headers[":path"].endsWith("/Compact") && ++proxy[proxy.isDenying ? "denied" : "passed"] && proxy.isDenying) {
      const refusal = { "grpc-status": "7", "grpc-message": "etcdserver: permission denied" };
      return stream.respond({ ":status": 200, "content-type": "application/grpc", ...refusal }, { endStream: true });
    }
    const request = upstream.request(headers).on("error", () => stream.destroy());
    stream.on("close", () => request.close()).pipe(request);
    request.on("trailers", (trailers) => stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
    request.on("response", (head) => {
      if (stream.destroyed) return;
      stream.respond(head, { waitForTrailers: !("grpc-status" in head) });
      request.pipe(stream);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => (upstream.destroy(), void server.close());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}`, close });
}

it("the wait after refused logins doubles up to 30 seconds, and a success ends that", () => {
  const backoff = new LoginBackoff();
  const refuse = () => (backoff.noteRefusal(new Error()), backoff.waitMs);
  const waits = Array.from({ length: 2000 }, refuse);
  expect([waits[0], waits[1] <= 500, waits[6] > 8000, Math.max(...waits) <= 30_000]).toEqual([0, true, true, true]);
  backoff.noteSuccess();
  expect(refuse()).toBe(0);
});

describe.skipIf(!hasEtcd)("etcd's authentication", () => {
  it("can be switched on and off under a running cluster", async (context) => {
    const { etcd, asRoot, open, folder, script, signal, warnings } = await setUpEtcd(context);
    await open();
    const client = await open({ agent: false, workDir: join(folder, "client") });
    const long = await client.submit(script("await end"));
    await allRun(long);
    const run = async () => (await (await client.submit(script("true"))).finished).state;
    etcd.control("auth", "enable");
    expect(await run()).toBe("JOB_FINISHED");
    asRoot("auth", "disable");
    expect(await run()).toBe("JOB_FINISHED");
    signal("end");
    expect(await long.finished).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1 }] });
    expect(warnings).toEqual([]);
  });

  it("is not flooded with a password that has become wrong, and takes it when it is right again", async (context) => {
    const { etcd, asRoot, open, script } = await setUpEtcd(context);
    etcd.control("auth", "enable");
    const cluster = await open();
    const logins = async () => {
      const text = await (await fetch(`${etcd.urls[0]}/metrics`)).text();
      return Number(/^grpc_server_started_total\{grpc_method="Authenticate".* (\d+)$/m.exec(text)[1]);
    };
    const setPassword = (password) => {
      asRoot("user", "delete", "lab");
      asRoot("user", "add", `lab:${password}`);
      asRoot("user", "grant-role", "lab", "lab");
    };
    setPassword("other");
    const [before, startedAt] = [await logins(), performance.now()];
    const refusals = [];
    // The backoff is then longer than any request waits, so those after it are refused without a login.
    while (refusals.length < 30) refusals.push(await cluster.submit(script("true")).catch(String));
    const seconds = (performance.now() - startedAt) / 1000;
    expect(refusals.at(-1)).toMatch(/authentication failed/);
    expect((await logins()) - before).toBeLessThan(5 + Math.log2(1 + 4 * seconds));
    setPassword("right");
    const job = await until(() => cluster.submit(script("true", { id: "again" })).catch(() => undefined));
    expect((await job.finished).state).toBe("JOB_FINISHED");
  });

  it("that keeps compaction for root is told of once, and compaction resumes if it is allowed", async (context) => {
    const etcd = await startEtcd();
    const proxy = await startStrictProxy(etcd.urls[0]);
    context.onTestFinished(() => (proxy.close(), etcd.close()));
    const { open, script, warnings } = setUp({ etcd: { urls: proxy.url, historySeconds: 1 } }, context);
    const cluster = await open();
    await until(() => proxy.denied >= 2);
    expect((await (await cluster.submit(script("true"))).finished).state).toBe("JOB_FINISHED");
    proxy.isDenying = false;
    await until(() => proxy.passed > 0);
    expect(warnings).toEqual([
      { code: "CANNOT_COMPACT", message: expect.stringMatching(/--auto-compaction-retention/) },
    ]);
  });
});
