// Why a program could not be run. A shell says "not found" also of a script whose interpreter is missing.
import { closeSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { show } from "../../engine/checks.js";
import { findProgram, placesOf } from "../../system/programs.js";

/** Linux reads no more of a script's first line. */
const FIRST_LINE_BYTES = 256;

/** Undefined if nothing is wrong with it, so that the exit status was its own. `uid` is the task's, if not the agent's. */
export function whyUnrunnable(name: string, path: string | undefined, cwd: string, uid?: number): string | undefined {
  const file = findProgram(name, path, cwd);
  if (file !== undefined) return mayQuote(file, uid) ? faultOfScript(name, file, cwd) : undefined;
  if (placesOf(name, path, cwd).some(isFile)) return `${show(name)} is not executable; chmod +x it`;
  const missing = `there is no program ${show(name)} that can be run`;
  if (/\s/.test(name)) return `${missing}; give each argument as an item of its own`;
  return placesOf(name, ".", cwd).some(isFile)
    ? `${missing}; for the file in its cwd, write ${show(`./${name}`)}`
    : missing;
}

/** The agent can read what the task's user cannot. */
function mayQuote(file: string, uid: number | undefined): boolean {
  if (uid === undefined) return true;
  const isOpen = (path: string, bit: number): boolean => {
    const stat = statSync(path);
    return (stat.uid === uid || (stat.mode & bit) !== 0) && (path === "/" || isOpen(dirname(path), 0o001));
  };
  try {
    return isOpen(realpathSync(file), 0o004);
  } catch {
    return false;
  }
}

function faultOfScript(name: string, file: string, cwd: string): string | undefined {
  const line = /^#![ \t]*(.*\r?)\n/.exec(startOf(file))?.[1] ?? "";
  if (/^[^ \t]+\r$|\/env [^ \t]+\r$/.test(line))
    return `${show(name)} has Windows line endings; convert it with dos2unix`;
  const interpreter = /^\S+/.exec(line)?.[0];
  if (interpreter === undefined || findProgram(interpreter, ".", cwd) !== undefined) return undefined;
  return `there is no program ${show(interpreter)}, which the first line of ${show(name)} names`;
}

function startOf(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const bytes = Buffer.alloc(FIRST_LINE_BYTES);
    return bytes.toString("utf8", 0, readSync(descriptor, bytes));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
