// Other programs, which are run without a shell.
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Readable } from "node:stream";
import { shorten } from "../engine/checks.js";
import { messageOf } from "./failures.js";

const MOST_OUTPUT = 32 << 20;

export interface Run {
  stdout: string;
  /** What went wrong, such as `exited with 9: …`. */
  failure?: string;
  isMissing?: boolean;
}

/** It gives up at the time limit even if the program cannot be killed, as happens when a driver hangs. */
export async function runProgram(
  program: string,
  args: string[],
  timeoutSeconds: number,
  signal?: AbortSignal,
  variables = process.env,
): Promise<Run> {
  const env = { ...variables, LC_ALL: "C" };
  try {
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    // Node throws some failures to start, and emits the others.
    if (child.pid === undefined) await once(child, "spawn");
    return await collect(child, timeoutSeconds, signal);
  } catch (error) {
    // Not by the error's code, which is EACCES if any folder on the PATH is closed to this user.
    const isMissing = !placesOf(program).some((file) => existsSync(file));
    return { stdout: "", failure: `could not be run: ${messageOf(error)}`, isMissing };
  }
}

function collect(
  child: ChildProcessByStdio<null, Readable, Readable>,
  timeoutSeconds: number,
  signal: AbortSignal | undefined,
): Promise<Run> {
  const output = { stdout: "", stderr: "" };
  return new Promise((resolveRun) => {
    const finish = (failure?: string): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
      resolveRun(failure === undefined ? { stdout: output.stdout } : { stdout: output.stdout, failure });
    };
    const abandon = (failure: string): void => {
      // Even if the leader has ended, since it is then a child of its that holds the output open.
      if (child.pid !== undefined) signalGroup(child.pid, "SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
      child.unref();
      finish(failure);
    };
    const onAbort = (): void => abandon("was stopped");
    const timer = setTimeout(() => abandon(`gave no answer within ${timeoutSeconds} s`), timeoutSeconds * 1000);
    signal?.addEventListener("abort", onAbort);
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        if ((output[stream] += text).length > MOST_OUTPUT) abandon("printed too much");
      });
    }
    child.on("close", (code, killedBy) => {
      const said = summarise(output.stderr) || summarise(output.stdout);
      finish(code === 0 ? undefined : `exited with ${code ?? String(killedBy)}${said && `: ${said}`}`);
    });
  });
}

/** A program's output as part of a message. */
export function summarise(output: string): string {
  return shorten(output.replace(/[\s\p{Cc}]+/gu, " ").trim());
}

/** Whether there was such a process. One that has changed its user may be out of reach. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return leader > 1 && signalProcess(-leader, signal);
}

/** The file that a shell would run for that name. */
export function findProgram(name: string, path?: string, cwd?: string): string | undefined {
  return placesOf(name, path, cwd).find(isProgram);
}

/** The files that a shell would try for that name. */
export function placesOf(name: string, path = process.env.PATH ?? "", cwd = "."): string[] {
  const folders = name.includes("/") ? ["."] : path.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
