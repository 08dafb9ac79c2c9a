// The system's users. Programs are asked and not the C library, since LDAP may take seconds and would hold the thread.
import { readFile } from "node:fs/promises";
import { userInfo } from "node:os";
import { show } from "../engine/checks.js";
import { FairlotError } from "../engine/errors.js";
import { runProgram } from "./programs.js";

export const LOOK_UP_SECONDS = 30;

export interface SystemUser {
  name: string;
  uid: number;
  gid: number;
  home: string;
  shell: string;
}

/** Undefined if it has no name, as in some containers. */
export function ownUser(): SystemUser | undefined {
  try {
    const { username: name, uid, gid, homedir: home, shell } = userInfo();
    return { name, uid, gid, home, shell: shell ?? "" };
  } catch {
    return undefined;
  }
}

/** By name, or by uid in digits. Undefined if there is none. */
export async function findUser(key: string): Promise<SystemUser | undefined> {
  const isIt = ({ name, uid }: SystemUser): boolean => (/^\d+$/.test(key) ? uid === Number(key) : name === key);
  const own = ownUser();
  if (own && isIt(own)) return own;
  // Only glibc's getent takes `--`. uClibc's is a script that greps, and so may print another user.
  if (key.startsWith("-")) return undefined;
  const { stdout, failure, isMissing } = await runProgram("getent", ["passwd", key], LOOK_UP_SECONDS);
  if (failure !== undefined && !isMissing && !/^exited with 2\b/.test(failure)) {
    throw new FairlotError("UNAVAILABLE", `cannot look up the user ${show(key)}: getent ${failure}`);
  }
  // BusyBox has no getent, and no users but these.
  const entries = isMissing ? await readFile("/etc/passwd", "utf8") : stdout;
  return entries.split("\n").flatMap(parseEntry).find(isIt);
}

export async function groupsOf({ name }: SystemUser): Promise<number[]> {
  const { stdout, failure } = await runProgram("id", ["-G", name], LOOK_UP_SECONDS);
  if (failure === undefined && /^\d+( \d+)*\n$/.test(stdout)) return stdout.split(" ").map(Number);
  throw new FairlotError("UNAVAILABLE", `cannot look up the groups of ${show(name)}: id ${failure ?? "gave none"}`);
}

function parseEntry(line: string): SystemUser[] {
  const [name = "", , uid = "", gid = "", , home = "", shell = ""] = line.split(":");
  return /^\d+:\d+$/.test(`${uid}:${gid}`) ? [{ name, uid: Number(uid), gid: Number(gid), home, shell }] : [];
}
