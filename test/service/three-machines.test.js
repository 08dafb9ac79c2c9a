// The manual's cluster of three machines, made by its own commands and files. Ports of loopback stand for the machines.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { shellAt } from "../cli/remote-support.js";
import { canMakeAccounts, newAccount } from "../support/accounts.js";
import { freePort, hasEtcd } from "../support/etcd.js";
import { cleanUp, MAIN, startServer, temporaryFolder, until } from "../support/service.js";

afterEach(cleanUp);

const HOSTS = ["n1", "n2", "n3"];
const MANUAL = readFileSync("docs/service.md", "utf8");
const blockWith = (text) => [...MANUAL.matchAll(/^```\w+\n(.*?)^```/gms)].find(([, block]) => block.includes(text))[1];

test.runIf(hasEtcd && canMakeAccounts)(
  "the manual's three machines need no --insecure, and run a user's job",
  async () => {
    const [folder, ann] = [temporaryFolder(), newAccount()];
    execFileSync("sh", ["-ec", blockWith("openssl req")], { cwd: folder, stdio: "pipe" });
    const ports = {};
    for (const host of HOSTS) for (const port of [2379, 2380]) ports[`${host}:${port}`] = await freePort();
    const on = (host, text) =>
      text
        .replaceAll("HOST", host)
        .replace(/0\.0\.0\.0:(23\d\d)/g, (_, port) => `127.0.0.1:${ports[`${host}:${port}`]}`)
        .replace(/n\d:23\d\d/g, (address) => `localhost:${ports[address]}`)
        .replace(/\/etc\/(?:etcd|fairlot)\/machine/g, join(folder, host))
        .replace(/\/etc\/(?:etcd|fairlot)/g, folder)
        .replace("/var/lib/etcd/fairlot", join(folder, `${host}-data`));

    for (const host of HOSTS) {
      const lines = on(host, blockWith("ETCD_NAME")).trim().split("\n");
      const env = Object.fromEntries(lines.map((line) => line.split(/=(.*)/).slice(0, 2)));
      const member = spawn("etcd", { env: { ...process.env, ...env }, stdio: "ignore" });
      const exited = once(member, "exit");
      onTestFinished(() => (member.kill("SIGKILL"), exited));
    }
    const flags = /^ExecStart=.* serve .*(--agent .*)$/m.exec(MANUAL)[1].replace("0.0.0.0:7420", "127.0.0.1:0");
    const servers = [];
    for (const host of HOSTS) {
      const config = `${on(host, blockWith("certFile: /etc"))}agent: { id: ${host} }\n`;
      servers.push(await startServer({ config, args: on(host, flags).split(" "), insecure: false }));
    }

    const issued = await shellAt(servers[0].workDir).ok("token", "create", "ann", "--account", ann.name);
    writeFileSync(join(folder, "ann.token"), issued);
    await servers[0].kill();
    const { ok } = shellAt(temporaryFolder());
    const way = [
      "--server",
      servers.map(({ url }) => url).join(),
      "--ca-file",
      join(folder, "ca.pem"),
      "--token-file",
      join(folder, "ann.token"),
    ];
    await ok("drain", "n1", "--work-dir", servers[1].workDir);
    await ok("submit", ...way, "--id", "first", "--cwd", ann.home, "--mem", "64", "--wait", "id", "-un");
    expect(await ok("logs", ...way, "first")).toBe(`${ann.name}\n`);
    await until(async () => (await shellAt(servers[2].workDir).ok("jobs")).includes("first"));
    const local = shellAt(servers[2].workDir).start([], {}, [...ann.prefix, process.execPath, MAIN, "jobs"]);
    expect(await local.ended).toMatchObject({ status: 0, stdout: expect.stringContaining("first") });
  },
);
