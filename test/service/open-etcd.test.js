// `serve` and `agent` start only on an etcd that keeps strangers out.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { failure, shellAt } from "../cli/remote-support.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { cleanUp, startAgent, startServer, temporaryFolder } from "../support/service.js";

const REFUSAL = /asks for no password or certificate.*--client-cert-auth.*auth enable.*--insecure/;
let etcd;
afterEach(async () => {
  await cleanUp();
  await etcd?.close();
});

describe.runIf(hasEtcd)("an etcd", () => {
  test("that is open is refused and left empty, until it asks for a password", async () => {
    etcd = await startEtcd({ flags: ["--bcrypt-cost=4"] });
    for (const start of [startServer, startAgent]) {
      await expect(start({ config: { etcd: etcd.urls }, insecure: false })).rejects.toThrow(REFUSAL);
    }
    expect(etcd.get("--prefix", "/").entries).toEqual([]);
    for (const words of ["user add root:hunter2", "role add root", "user grant-role root root", "auth enable"]) {
      etcd.control(...words.split(" "));
    }
    const config = { etcd: { urls: etcd.urls, user: "root", password: "hunter2" } };
    expect((await (await startServer({ config, insecure: false })).get("/v1/status")).store).toBe("etcd");
  });

  test("beyond loopback gets no password without TLS", async () => {
    etcd = await startEtcd();
    // This reaches the same etcd, by an address that is not loopback's.
    const urls = [etcd.urls[0], etcd.urls[0].replace("127.0.0.1", "0.0.0.0")];
    const config = { etcd: { urls, user: "root", password: "hunter2" } };
    const refusal = /etcd at 0.0.0.0:\d+ is beyond loopback.*in the clear.*--cert-file.*--insecure/;
    for (const start of [startServer, startAgent]) {
      await expect(start({ config, insecure: false })).rejects.toThrow(refusal);
    }
    const folder = temporaryFolder();
    writeFileSync(join(folder, "config.json"), JSON.stringify(config), { mode: 0o600 });
    const backup = ["backup", "--config", join(folder, "config.json"), join(folder, "backup")];
    expect(await shellAt(folder).fairlot(...backup)).toMatchObject(failure(refusal));
    expect(etcd.get("--prefix", "/").entries).toEqual([]);
    await startServer({ config, insecure: true });
    expect((await shellAt(folder).fairlot(...backup, "--insecure")).status).toBe(0);
  });

  test.each([
    ["ignores", false],
    ["demands", true],
  ])("that %s the client's certificate is judged by that", async (_, demands) => {
    const cwd = temporaryFolder();
    const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
    execFileSync("openssl", [...words.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd, stdio: "pipe" });
    const [cert, key] = [join(cwd, "cert"), join(cwd, "key")];
    const checks = demands ? ["--client-cert-auth", `--trusted-ca-file=${cert}`] : [];
    etcd = await startEtcd({
      scheme: "https",
      flags: [`--cert-file=${cert}`, `--key-file=${key}`, ...checks],
      controlFlags: [`--cacert=${cert}`, `--cert=${cert}`, `--key=${key}`],
    });
    const config = { etcd: { urls: etcd.urls, caFile: cert, certFile: cert, keyFile: key } };
    const starting = startServer({ config, insecure: false });
    if (demands) expect((await (await starting).get("/v1/status")).store).toBe("etcd");
    else await expect(starting).rejects.toThrow(REFUSAL);
  });
});
