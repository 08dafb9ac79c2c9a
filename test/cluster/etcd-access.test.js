import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createCluster } from "fairlot/cluster";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { setUp, textOf, until } from "../support/clusters.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { startProxy } from "../support/proxy.js";

const folder = mkdtempSync(join(tmpdir(), "fairlot-certificates-"));
const file = (name) => join(folder, name);
afterAll(() => rmSync(folder, { recursive: true }));

function certify(name, authority) {
  const words = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2"];
  words.push("-subj", `/CN=${name}`, "-keyout", file(`${name}.key`), "-out", file(`${name}.crt`));
  if (authority) words.push("-CA", file(`${authority}.crt`), "-CAkey", file(`${authority}.key`));
  if (authority) words.push("-addext", "subjectAltName=IP:127.0.0.1");
  execFileSync("openssl", words, { stdio: "pipe" });
}

beforeAll(() => {
  for (const name of ["ca", "stranger"]) certify(name);
  for (const name of ["member", "client"]) certify(name, "ca");
});

const refusalOf = (etcd) => createCluster({ agent: false, etcd }).then(({ close }) => close(), String);

/** A job goes from one process to another, and its output comes back. */
async function runThrough(context, etcd) {
  const tools = setUp({ etcd }, context);
  const worker = await tools.open();
  const client = await tools.open({ agent: false, workDir: join(tools.folder, "client") });
  const run = async () => textOf((await client.submit(tools.script("echo hello"))).logs({ follow: true }));
  expect(await run()).toBe("hello\n");
  return { ...tools, worker, client, run };
}

describe.skipIf(!hasEtcd)("an etcd with TLS", { concurrent: true }, () => {
  const files = { caFile: file("ca.crt"), certFile: file("client.crt"), keyFile: file("client.key") };
  let urls;
  beforeAll(async () => {
    const etcd = await startEtcd({
      scheme: "https",
      flags: [
        ...[`--cert-file=${file("member.crt")}`, `--key-file=${file("member.key")}`],
        ...["--client-cert-auth", `--trusted-ca-file=${files.caFile}`],
      ],
      controlFlags: [`--cacert=${files.caFile}`, `--cert=${files.certFile}`, `--key=${files.keyFile}`],
    });
    urls = etcd.urls;
    return etcd.close;
  });

  it("serves a client with a certificate", (context) => runThrough(context, { urls, ...files }));

  it("is refused, or refuses, with the cause", async ({ onTestFinished }) => {
    const proxy = await startProxy(urls[0], "127.0.0.2");
    onTestFinished(proxy.close);
    const stranger = { certFile: file("stranger.crt"), keyFile: file("stranger.key") };
    const plain = urls[0].replace("https", "http");
    const refusals = await Promise.all(
      [
        { urls, ...files, caFile: file("stranger.crt") },
        { urls, caFile: files.caFile },
        { urls, ...files, ...stranger },
        { urls: plain },
        { urls: proxy.url.replace("http", "https"), ...files },
      ].map(refusalOf),
    );
    expect(refusals).toEqual([
      expect.stringMatching(/unable to verify the first certificate; give the caFile/),
      ...Array(2).fill(expect.stringMatching(/alert .*; give a certFile and keyFile that etcd trusts$/)),
      expect.stringMatching(/^FairlotError: etcd at 127.0.0.1:\d+: /),
      expect.stringMatching(/does not match certificate's altnames/),
    ]);
  });
});

describe.skipIf(!hasEtcd)("an etcd with passwords", { concurrent: true }, () => {
  const TOKEN_SECONDS = 1;
  let etcd;
  let login;
  const asRoot = (...words) => etcd.control("--user=root:secret", ...words);
  beforeAll(async () => {
    etcd = await startEtcd({ flags: [`--auth-token-ttl=${TOKEN_SECONDS}`, "--bcrypt-cost=4"] });
    login = { urls: etcd.urls, user: "lab", password: "pässword" };
    for (const words of [
      "user add root:secret",
      "user grant-role root root",
      "user add lab:pässword",
      "role add lab",
      "role grant-permission --prefix lab readwrite /fairlot/",
      "role grant-permission --prefix lab readwrite /idle/",
      "user grant-role lab lab",
      "auth enable",
    ]) {
      etcd.control(...words.split(" "));
    }
    return etcd.close;
  });

  it("serves a user who has only the prefix", (context) => runThrough(context, login));

  it("serves one whose token has expired", async (context) => {
    const { run, warnings } = await runThrough(context, { ...login, prefix: "/idle", leaseSeconds: 120 });
    // etcd looks for expired tokens once a second.
    await sleep(1000 * (TOKEN_SECONDS + 2));
    expect([await run(), warnings]).toEqual(["hello\n", []]);
  });

  it("refuses a wrong password, none, and another prefix, with the cause", async () => {
    const refusals = await Promise.all(
      [{ ...login, password: "wrong" }, { urls: etcd.urls }, { ...login, prefix: "/other" }].map(refusalOf),
    );
    expect(refusals).toEqual([
      expect.stringMatching(/authentication failed, invalid user ID or password$/),
      expect.stringMatching(/give etcd's user and password$/),
      expect.stringMatching(/permission denied; the user needs to read and write the whole prefix$/),
    ]);
  });

  it.sequential("is reported while it withholds the prefix, and used again after", async (context) => {
    asRoot("role", "grant-permission", "--prefix", "lab", "readwrite", "/lent/");
    const { client, run } = await runThrough(context, { ...login, prefix: "/lent", leaseSeconds: 4 });
    asRoot("role", "revoke-permission", "--prefix", "lab", "/lent/");
    await until(() => /permission denied/.test(client.store.status().problem));
    asRoot("role", "grant-permission", "--prefix", "lab", "readwrite", "/lent/");
    expect(await run()).toBe("hello\n");
  });
});

describe.concurrent("the etcd option", () => {
  const urls = "127.0.0.1:1";

  it.for([
    [[], /etcd must be URLs/],
    [{}, /etcd must be URLs/],
    ["ftp://127.0.0.1", /like http:\/\/HOST:2379/],
    ["127.0.0.1:70000", /like http:\/\/HOST:2379/],
    ["http://me:secret@127.0.0.1:1", /^(?!.*secret).*not in a URL/],
    ["https://127.0.0.1:1,http://127.0.0.1:1", /all of its URLs must start with https/],
    [{ urls: `http://${urls}`, caFile: file("ca.crt") }, /all of its URLs must start with https/],
    [{ urls, user: "me" }, /user and password go together/],
    [{ urls, user: "me", password: 1234 }, /^(?!.*1234).*password must be a string/],
    [{ urls, certFile: file("client.crt") }, /certFile and keyFile go together/],
    [{ urls, caFile: file("none") }, /cannot read its caFile .*ENOENT/],
    [{ urls, caFile: "/dev/null" }, /not in PEM form/],
    [{ urls, caFile: "/dev/zero" }, /caFile "\/dev\/zero": it is over the limit of 1 MiB/],
    [{ urls, certFile: file("client.crt"), keyFile: file("member.key") }, /cannot use its certFile with its keyFile/],
    [{ urls, leaseSeconds: 1 }, /etcd.leaseSeconds/],
    [{ urls, historySeconds: 0 }, /etcd.historySeconds/],
    [{ urls, prefix: "" }, /etcd.prefix/],
    [{ urls, lease: 5 }, /"lease"/],
  ])("is refused with the cause (%#)", async ([etcd, message]) => {
    await expect(createCluster({ agent: false, etcd })).rejects.toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringMatching(message),
    });
  });
});
