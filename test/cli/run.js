import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = join(ROOT, "dist/cli/main.js");

/** Runs Node in the package's root. The time limit only turns a hang into a failure. */
export function node(args) {
  const options = { cwd: ROOT, encoding: "utf8", timeout: 100_000, maxBuffer: 2 ** 26 };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  return { status, stdout, stderr };
}

export function fairlot(...args) {
  return node([MAIN, ...args]);
}

export function allocateJson(...args) {
  const { status, stdout, stderr } = fairlot("allocate", ...args, "--json");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}
