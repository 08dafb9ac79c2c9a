// Checks of what a task is to run, which a job has too.
import { resolve } from "node:path";
import {
  checkBetween,
  checkId,
  checkList,
  checkPositive,
  checkRecord,
  checkString,
  checkWholeBetween,
  mismatch,
  show,
} from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import type { Program } from "./types.js";

export const PROGRAM_FIELDS = ["command", "env", "cwd", "timeoutSeconds", "graceSeconds", "maxProcesses"] as const;

const LONGEST_GRACE_SECONDS = 24 * 3600;

/** Returns a copy, with an absolute `cwd`. */
export function checkProgram(fields: Partial<Record<(typeof PROGRAM_FIELDS)[number], unknown>>): Program {
  const { env, cwd, timeoutSeconds, graceSeconds, maxProcesses } = fields;
  const program: Program = { command: checkCommand(fields.command) };
  if (env !== undefined) program.env = checkEnv(env);
  if (cwd !== undefined) program.cwd = resolve(checkPath("cwd", cwd));
  if (timeoutSeconds !== undefined && timeoutSeconds !== Infinity) {
    program.timeoutSeconds = checkPositive("timeoutSeconds", timeoutSeconds);
  }
  if (graceSeconds !== undefined) program.graceSeconds = checkGrace(graceSeconds);
  if (maxProcesses !== undefined) program.maxProcesses = checkWholeBetween("maxProcesses", maxProcesses, 1, 2 ** 31);
  return program;
}

export function checkGrace(seconds: unknown): number {
  return checkBetween("graceSeconds", seconds, 0, LONGEST_GRACE_SECONDS);
}

export function checkPath(what: string, value: unknown): string {
  return checkArgument(what, checkId(what, value));
}

function checkArgument(what: string, value: unknown): string {
  const text = checkString(what, value);
  return text.includes("\0") ? mismatch(what, "text without a NUL character", text) : text;
}

function checkCommand(value: unknown): string[] {
  if (!Array.isArray(value) || value.length === 0) {
    mismatch("command", 'an array of a program and its arguments, such as ["sh", "-c", "make all"]', value);
  }
  const command = checkList("command", value, (word) => checkArgument("each part of command", word));
  // Some shells' `exec` would take it for an option.
  if (!/^[^-]/.test(command[0] ?? "")) mismatch("the first part of command", "a program's name or path", command[0]);
  return command;
}

function checkEnv(value: unknown): Record<string, string> {
  const entries = Object.entries(checkRecord("env", value)).map(([name, text]): [string, string] => {
    if (!/^[A-Za-z_]\w*$/.test(name))
      mismatch("a name in env", "letters, digits and _, not starting with a digit", name);
    if (name === "CUDA_VISIBLE_DEVICES" || name.startsWith("FAIRLOT_ENV_")) {
      throw new FairlotError("INVALID_ARGUMENT", `env cannot have ${show(name)}, which the agent sets`);
    }
    return [name, checkArgument(`${name} in env`, text)];
  });
  return Object.fromEntries(entries);
}
