// Real system accounts, which only root can make.
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { MAIN, temporaryFolder } from "./service.js";

const becoming = ({ uid, gid }) => ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups"];

/** They must also be able to run this checkout's command. */
export const canMakeAccounts =
  process.getuid() === 0 &&
  spawnSync("useradd", ["--help"]).status === 0 &&
  spawnSync("setpriv", [...becoming({ uid: 65_534, gid: 65_534 }).slice(1), process.execPath, MAIN, "--version"])
    .status === 0;

/** It has a private home, and lasts until the test's end. `prefix` is a command that runs the rest as that user. */
export function newAccount(...flags) {
  const [name, home] = [`fairlot-test-${randomBytes(4).toString("hex")}`, join(temporaryFolder(), "home")];
  execFileSync("useradd", [
    "--no-create-home",
    "--no-log-init",
    "--user-group",
    "--home-dir",
    home,
    "--shell",
    "/bin/sh",
    ...flags,
    name,
  ]);
  onTestFinished(() => void spawnSync("userdel", ["--force", name]));
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, name])));
  mkdirSync(home, 0o700);
  chownSync(home, uid, gid);
  return { name, uid, gid, home, prefix: becoming({ uid, gid }) };
}
