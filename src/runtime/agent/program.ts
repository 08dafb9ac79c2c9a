// What a task is to run, which a job has too.
import { resolve } from "node:path";
import { checkBetween, checkId, checkList, checkPositive, checkString, mismatch, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { checkValues, selfNamed, wholeBetween } from "../../engine/fields.js";
import type { Schema } from "../schema.js";

const LONGEST_GRACE_SECONDS = 24 * 3600;

/** What to run. */
export interface Program {
  /** The program and its arguments, which no shell reads. */
  command: readonly string[];
  env?: Readonly<Record<string, string>> | undefined;
  /** The task's sandbox by default. */
  cwd?: string | undefined;
  timeoutSeconds?: number | undefined;
  /** The agent's by default. */
  graceSeconds?: number | undefined;
  /** The agent's by default, which is also the most. */
  maxProcesses?: number | undefined;
}

export const PROGRAM_SCHEMA = {
  command: {
    syntax: "command",
    check: selfNamed(checkCommand),
    required: true,
    description: "The program and its arguments, which no shell reads.",
  },
  env: { syntax: "textsByName", check: selfNamed(checkEnv) },
  cwd: {
    syntax: "path",
    check: (what, path) => resolve(checkPath(what, path)),
    description: "An absolute path on the agent. The task's sandbox by default.",
  },
  timeoutSeconds: {
    syntax: "number",
    check: (what, value) => (value === Infinity ? undefined : checkPositive(what, value)),
  },
  graceSeconds: { syntax: "number", check: selfNamed(checkGrace) },
  maxProcesses: { syntax: "integer", check: wholeBetween(1, 2 ** 31) },
} satisfies Schema<Program>;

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
