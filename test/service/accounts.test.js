// As whom jobs run.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { localService } from "../cli/remote-support.js";
import { canMakeAccounts, newAccount } from "../support/accounts.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { cleanUp, clientOf, MAIN, startAgent, startServer, temporaryFolder, until } from "../support/service.js";

afterEach(cleanUp);

const bound = async (server, user, account, admin) =>
  clientOf(server.url, (await server.call("POST", "/v1/tokens", { user, account, admin })).token);
const shell = async (client, script, spec) =>
  client.output((await client.submit({ command: ["sh", "-c", `exec 2>&1; ${script}`], ...spec })).id, "?follow=true");
const pathOf = (program) => String(spawnSync("sh", ["-c", `command -v ${program}`]).stdout).trim();

describe.runIf(canMakeAccounts)("under root", () => {
  test("a job runs as its token's account, with its groups, and takes the folder and the environment along", async () => {
    const bob = newAccount();
    const ann = newAccount("--groups", bob.name);
    const { server, ok, start } = await localService();
    const token = (await ok("token", "create", "ann", "--account", ann.name)).trim();
    async function submit(FAIRLOT_TOKEN, ...flags) {
      const script = 'echo "$(id -un) $(id -G) $HOME $PWD $KEY $MORE-$FAIRLOT_TOKEN-"; touch made';
      const argv = ["sh", "-c", 'cd "$0" && exec "$@"', ann.home, process.execPath, MAIN, "submit", ...flags];
      const env = { FAIRLOT_TOKEN, FAIRLOT_WORK_DIR: server.workDir, KEY: "a=b", MORE: "1", CUDA_VISIBLE_DEVICES: "7" };
      const { stdout, stderr } = await start([], { ...env, "BASH_FUNC_f%%": "()" }, [
        ...argv,
        "--wait",
        "sh",
        "-c",
        script,
      ]).ended;
      expect(stderr).toBe("");
      return server.output(stdout.trim());
    }
    const who = `${ann.name} ${ann.gid} ${bob.gid} ${ann.home}`;
    expect(await submit(token, "--env", "MORE=2")).toBe(`${who} ${ann.home} a=b 2--\n`);
    expect(statSync(join(ann.home, "made")).uid).toBe(ann.uid);
    expect(await submit(token, "--clean")).toMatch(new RegExp(`^${who} \\S+/sandbox  --\n$`));
    expect(await submit((await server.as("cy")).token)).toMatch(/ \S+\/sandbox \S+\/sandbox {2}--\n$/);
  });

  test("users without an account cannot read or signal each other's tasks", async () => {
    const server = await startServer();
    const [ann, bob] = [await server.as("ann"), await server.as("bob")];
    const { id } = await ann.submit({ command: ["sh", "-c", "echo $$ $(id -u); exec sleep 600"] });
    await until(async () => (await ann.job(id)).taskStates.TASK_RUNNING);
    const [pid, uid] = (await until(() => ann.output(id))).trim().split(" ");
    const [{ stdoutPath, sandboxPath }] = (await ann.job(id)).tasks;
    const script = `export LC_ALL=C; kill -0 ${pid}; cat /proc/${pid}/environ ${stdoutPath}; ls ${sandboxPath}`;
    expect((await shell(bob, script)).match(/not permitted|denied/g)).toHaveLength(4);
    // Her other tokens, and what an administrator submits for her, have her uid.
    expect(await shell(await server.as("ann"), "id -u; id -G")).toBe(`${uid}\n${uid}\n`);
    expect(await shell(await bound(server, "boss", newAccount().name, true), "id -u", { user: "ann" })).toBe(
      `${uid}\n`,
    );
  });

  test("no body chooses the account, and no token is root's", async () => {
    const server = await startServer({ args: ["--run-as", "root"] });
    const ann = await server.as("ann");
    for (const field of ["owner", "account", "runAs"]) {
      await expect(ann.submit({ [field]: { name: "root" } })).rejects.toThrow("unknown key");
    }
    await expect(bound(ann, "ann", "daemon")).rejects.toThrow("403");
    const refusals = { root: "that is root", 0: "the name of", "-x": "the name of", "no-such-user": "no such user" };
    for (const [account, message] of Object.entries(refusals)) {
      await expect(bound(server, "ann", account)).rejects.toThrow(message);
    }
    expect(Number(await shell(await server.as("root"), "id -u"))).toBeGreaterThan(2e9);
  });

  test("a service that is not root takes jobs only from its owner", async () => {
    const owner = newAccount();
    const server = await startServer({ prefix: owner.prefix, workDir: owner.home });
    const ann = await server.as("ann");
    await expect(ann.submit()).rejects.toThrow(/403.*only its owner may submit/);
    await expect(bound(server, "ann", "daemon")).rejects.toThrow("not root");
    expect((await ann.get("/v1/jobs")).total).toBe(0);
    for (const client of [server, await bound(server, "me", owner.name)]) {
      expect(await shell(client, "id -un")).toBe(`${owner.name}\n`);
    }
  });

  test.runIf(hasEtcd)(
    "a private uid is the same everywhere and never shared, and an agent refuses whom it cannot become",
    async () => {
      const etcd = await startEtcd();
      onTestFinished(() => etcd.close());
      const [args, owner] = [["--etcd", etcd.urls.join()], newAccount()];
      const agent = (id, options) => startAgent({ args, config: { agent: { id, attributes: { id } } }, ...options });
      const [one, two] = await Promise.all([
        ...[startServer({ args }), startServer({ args }), agent("a"), agent("b")],
        agent("own", { config: undefined, args: [...args, "--id", "own"], prefix: owner.prefix, workDir: owner.home }),
      ]);
      const on = (id) => ({
        constraints: [[id ? { attribute: "id", equals: id } : { attribute: "id", exists: false }]],
      });
      const ann = await one.as("ann");
      const uid = Number(await shell(ann, "id -u", on("a")));
      expect(Number(await shell(await two.as("ann"), "id -u", on("b")))).toBe(uid);
      // As if another user's name had the same hash, and had come first.
      etcd.control("put", `/fairlot/uids/${uid}/user`, '"bob"');
      await until(async () => Number(await shell(ann, "id -u", on("a"))) === uid + 1);

      const failureOf = async (client, id) => (await client.ended((await client.submit(on(id))).id)).message;
      expect(await failureOf(ann)).toContain("this agent is not root");
      expect(await shell(one, "id -un", on())).toBe(`${owner.name}\n`);
      expect(await failureOf(await bound(one, "cy", "no-such-user"), "a")).toContain("no such user on this machine");
    },
  );

  // The first is like uClibc's script. The second is like util-linux 2.27 on a newer kernel.
  const GETENT = '[ "$1" = passwd ] || exit 1; grep "^$2:\\|^[^:]*:[^:]*:$2:" /etc/passwd || exit 2';
  const SETPRIV = `case "$*" in *--init-groups*|*=-all*) exit 127; esac; exec ${pathOf("setpriv")} "$@"`;

  test.runIf(pathOf("busybox")).each([
    ["no getent", { setpriv: SETPRIV }],
    ["a getent that is a script", { setpriv: SETPRIV, getent: GETENT }],
  ])("BusyBox with %s and an old setpriv will do, and a user is looked up once", async (_, scripts) => {
    const [ann, PATH] = [newAccount(), temporaryFolder()];
    const diary = join(temporaryFolder(), "diary");
    for (const [name, script] of Object.entries({
      ...scripts,
      id: `echo "$*" >>${diary}; exec ${pathOf("busybox")} id "$@"`,
    })) {
      writeFileSync(join(PATH, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
    for (const name of ["sh", "grep"]) symlinkSync(pathOf("busybox"), join(PATH, name));
    const server = await startServer({ env: { PATH } });
    const client = await bound(server, "ann", ann.name);
    const { id } = await client.submit({ command: [pathOf("id"), "-un"], count: 5 });
    expect((await client.ended(id)).state).toBe("JOB_FINISHED");
    expect(await client.output(id)).toBe(`${ann.name}\n`);
    expect(readFileSync(diary, "utf8")).toBe(`-G nobody\n-G ${ann.name}\n`);

    execFileSync("ln", ["-sf", pathOf("busybox"), join(PATH, "setpriv")]);
    await expect(startServer({ env: { PATH } })).rejects.toThrow(/needs setpriv, from util-linux.*BusyBox/);
  });
});
