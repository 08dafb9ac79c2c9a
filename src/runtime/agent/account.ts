import { chmodSync, statSync } from "node:fs";
import { show } from "../../engine/checks.js";
import type { Warning } from "../../engine/common/warning.js";
import { FairlotError } from "../../engine/errors.js";
import { findProgram, runProgram } from "../../system/programs.js";

const LOOK_UP_SECONDS = 30;

/** A system user that tasks run as. */
export interface Account {
  uid: number;
  gid: number;
  env: Record<string, string>;
  /** A command that becomes this user, with their groups, and then runs its further arguments. */
  becomeCommand: string[];
}

/** Undefined if that is the agent's own user. */
export async function findAccount(name: string): Promise<Account | undefined> {
  const refuse = (problem: string): never => {
    throw new FairlotError("INVALID_ARGUMENT", `tasks cannot run as ${show(name)}: ${problem}`);
  };
  const { stdout, failure, isMissing } = await runProgram("getent", ["--", "passwd", name], LOOK_UP_SECONDS);
  if (failure !== undefined) refuse(isMissing ? "that needs getent" : "there is no such user");
  const [user = "", , uid = "", gid = "", , home = ""] = stdout.split(":");
  if (Number(uid) === process.getuid?.()) return undefined;
  if (process.getuid?.() !== 0) refuse("only root can do that");
  const setpriv = findProgram("setpriv") ?? refuse("that needs setpriv, from util-linux");
  return {
    uid: Number(uid),
    gid: Number(gid),
    env: { USER: user, LOGNAME: user, HOME: home },
    becomeCommand: [setpriv, `--reuid=${uid}`, `--regid=${gid}`, "--init-groups", "--inh-caps=-all", "--"],
  };
}

/** Lets the user pass through the agent's folder of tasks, whatever the umask. Those above are not the agent's to open. */
export async function admit(account: Account, folder: string, warn: (warning: Warning) => void): Promise<void> {
  chmodSync(folder, statSync(folder).mode | 0o011);
  const [setpriv = "", ...args] = account.becomeCommand;
  const { failure } = await runProgram(setpriv, [...args, "/bin/sh", "-c", 'cd "$0"', folder], LOOK_UP_SECONDS);
  if (failure === undefined) return;
  const message = `the user of runAs cannot reach ${show(folder)}, so tasks without a cwd will fail; move the workDir`;
  warn({ code: "SANDBOX_UNREACHABLE", message });
}
