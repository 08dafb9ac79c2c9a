// Checks of what a task is to run, which a job has too.
import { resolve } from "node:path";
import { checkBetween, checkId, checkList, checkPositive, checkString, mismatch, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { checkValues, objectOf, selfNamed, wholeBetween } from "../../engine/fields.js";
import type { Program } from "./types.js";

const LONGEST_GRACE_SECONDS = 24 * 3600;

export const PROGRAM_CHECKS = {
  command: { check: selfNamed(checkCommand), required: true },
  env: selfNamed(checkEnv),
  cwd: (what: string, value: unknown) => resolve(checkPath(what, value)),
  timeoutSeconds: (what: string, value: unknown) => (value === Infinity ? undefined : checkPositive(what, value)),
  graceSeconds: selfNamed(checkGrace),
  maxProcesses: wholeBetween(1, 2 ** 31),
} as const;

export const PROGRAM_FIELDS = Object.keys(PROGRAM_CHECKS) as (keyof Program)[];

/** Picks the program's fields from among others. Returns a copy, with an absolute `cwd`. */
export function checkProgram(fields: Partial<Record<keyof Program, unknown>>): Program {
  return objectOf(PROGRAM_CHECKS)("a program", Object.fromEntries(PROGRAM_FIELDS.map((key) => [key, fields[key]])));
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
  if (/^[^-]/.test(command[0] ?? "")) return command;
  return mismatch("the first part of command", "a program's name or path", command[0], { path: [0] });
}

function checkEnv(value: unknown): Record<string, string> {
  return checkValues("env", value, (name, text) => {
    if (!/^[A-Za-z_]\w*$/.test(name))
      mismatch("a name in env", "letters, digits and _, not starting with a digit", name);
    if (name === "CUDA_VISIBLE_DEVICES" || name.startsWith("FAIRLOT_ENV_")) {
      throw new FairlotError("INVALID_ARGUMENT", `env cannot have ${show(name)}, which the agent sets`);
    }
    return checkArgument(`${name} in env`, text);
  });
}
