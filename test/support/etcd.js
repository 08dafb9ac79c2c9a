// Real etcd members on loopback.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Tests that need it are skipped without it, unless FAIRLOT_TEST_ETCD is `required`. */
export const hasEtcd =
  process.env.FAIRLOT_TEST_ETCD === "required" ||
  (spawnSync("etcd", ["--version"]).status === 0 && spawnSync("etcdctl", ["--help"]).status === 0);

/** Below the range of outgoing connections, one of which could else take the port of a member that is down. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    if (isFree) return port;
  }
}

/** `flags` go to each member, and `controlFlags` to etcdctl. Call `close` at the end. */
export async function startEtcd({ size = 1, scheme = "http", flags = [], controlFlags = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "fairlot-etcd-"));
  const plans = [];
  for (let n = 0; n < size; n++) {
    const [url, peer] = [`${scheme}://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    plans.push({ name: `m${n}`, url, peer });
  }
  const initial = plans.map(({ name, peer }) => `${name}=${peer}`).join();
  const members = plans.map(({ name, url, peer }) =>
    memberOf(url, join(folder, name), [
      ...[`--name=${name}`, `--data-dir=${join(folder, name)}`, `--initial-cluster=${initial}`],
      ...[`--listen-client-urls=${url}`, `--advertise-client-urls=${url}`],
      ...[`--listen-peer-urls=${peer}`, `--initial-advertise-peer-urls=${peer}`, ...flags],
    ]),
  );
  const urls = members.map(({ url }) => url);
  const control = (...words) =>
    execFileSync("etcdctl", [`--endpoints=${urls}`, ...controlFlags, ...words], {
      ...{ encoding: "utf8", stdio: "pipe", maxBuffer: Infinity },
      env: { ...process.env, ETCDCTL_API: "3" },
    });
  const etcd = {
    urls,
    members,
    control,
    /** What `get` finds, with its `revision`. */
    get(...words) {
      const { header, kvs = [] } = JSON.parse(control("get", "--write-out=json", ...words));
      const textOf = (base64) => String(Buffer.from(base64 ?? "", "base64"));
      const entries = kvs.map((kv) => ({ ...kv, key: textOf(kv.key), value: textOf(kv.value) }));
      return { revision: header.revision, entries };
    },
    /** Leaves no history at all. */
    compact() {
      control("put", "mark", "");
      control("compact", "--physical", String(etcd.get("mark").revision));
    },
    async ready() {
      for (let tries = 1; ; tries++) {
        try {
          return control("--dial-timeout=1s", "--command-timeout=1s", "get", "ready");
        } catch (error) {
          if (tries === 60) throw error;
          await sleep(100);
        }
      }
    },
    async close() {
      await Promise.all(members.map((member) => member.kill()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
  for (const member of members) member.start();
  await etcd.ready().catch(async (error) => (await etcd.close(), Promise.reject(error)));
  return etcd;
}

function memberOf(url, dataDir, flags) {
  let child;
  let exited;
  return {
    url,
    start() {
      child = spawn("etcd", flags, { stdio: "ignore" });
      exited = once(child, "exit");
    },
    kill: () => (child.kill("SIGKILL"), exited),
    /** These two restart it. */
    async saveTo(copy) {
      await this.kill();
      cpSync(dataDir, copy, { recursive: true });
      this.start();
    },
    async restoreFrom(copy) {
      await this.kill();
      rmSync(dataDir, { recursive: true });
      cpSync(copy, dataDir, { recursive: true });
      this.start();
    },
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
  };
}
