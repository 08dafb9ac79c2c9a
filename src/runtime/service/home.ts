// Where a service keeps its files, and how the commands on its machine find it. This loads no library.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { isRecord, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { messageOf, tolerating } from "../../system/failures.js";
import type { ProcessStamp } from "./process-stamp.js";

export const SYSTEM_WORK_DIR = "/var/lib/fairlot";
export const DEFAULT_LISTEN = "127.0.0.1:7420";
/** Of a task whose job states none. */
export const DEFAULT_MEM = "1GiB";

/** A server's, which anyone may read. It holds only while that process runs, since any other may then take the port. */
export interface ServerAddress extends ProcessStamp {
  url: string;
  /** The certificate to trust it by, if it has TLS. */
  caFile?: string | undefined;
  /** The path of its Unix socket, if it has one. */
  socket?: string | undefined;
}

/** $FAIRLOT_WORK_DIR, or else this user's own. */
export function defaultWorkDir(): string {
  const { FAIRLOT_WORK_DIR: chosen, XDG_STATE_HOME: state = "" } = process.env;
  if (chosen) return resolve(chosen);
  if (process.getuid?.() === 0) return SYSTEM_WORK_DIR;
  return join(isAbsolute(state) ? state : join(homedir(), ".local", "state"), "fairlot");
}

/** It holds the administrator's token, and a line break. */
export function tokenFileIn(workDir: string): string {
  return join(workDir, "token");
}

export function socketIn(workDir: string): string {
  return join(workDir, "socket");
}

export function addressFileIn(workDir: string): string {
  return join(workDir, "server.json");
}

/** Undefined if no server has left one. A server that was killed leaves its own behind. */
export function readAddress(workDir: string): ServerAddress | undefined {
  const file = addressFileIn(workDir);
  try {
    const text = tolerating(["ENOENT", "ENOTDIR"], () => readFileSync(file, "utf8"));
    if (text === undefined) return undefined;
    const value: unknown = JSON.parse(text);
    if (!isRecord(value) || typeof value.url !== "string") throw new Error("it has no url");
    if (typeof value.pid !== "number" || value.pid < 1) throw new Error("it has no pid");
    const textOf = (field: unknown): string | undefined => (typeof field === "string" ? field : undefined);
    return {
      url: value.url,
      caFile: textOf(value.caFile),
      socket: textOf(value.socket),
      pid: value.pid,
      start: textOf(value.start),
    };
  } catch (cause) {
    throw new FairlotError("INVALID_FILE", `cannot read ${show(file)}: ${messageOf(cause)}`, { cause });
  }
}
