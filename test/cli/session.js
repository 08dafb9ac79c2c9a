import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../files/scratch.js";
import { MAIN } from "./run.js";

/** A folder to run commands in, which is their temporary directory too. */
export function session(files = {}) {
  const folder = scratchFolder();
  const path = (name) => join(folder, name);
  const write = (name, content, mode) => writeFileSync(path(name), content, { mode });
  const read = (name) => readFileSync(path(name), "utf8");
  for (const [name, content] of Object.entries(files)) write(name, content);

  /** It leads a process group, as in a shell. */
  function start(args, { env, argv = [process.execPath, MAIN, ...args] } = {}) {
    const options = { cwd: folder, env: { ...process.env, TMPDIR: folder, ...env }, detached: true };
    const child = spawn(argv[0], argv.slice(1), options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const ended = once(child, "close").then(([status]) => ({ status, ...output }));
    onTestFinished(() => (child.kill(), ended));
    return { child, output, ended };
  }

  /** The text of a file, once a task has written a line to it. */
  async function written(name) {
    await until(() => expect(read(name)).toMatch(/\n$/));
    return read(name).trim();
  }

  const fairlot = (...args) => start(args).ended;
  return { folder, path, write, read, written, start, fairlot };
}

/** The time limit only turns a hang into a failure. */
export function until(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

/** The cells of each line of the tables. */
export function rowsIn(text) {
  const lines = text.split("\n").filter((line) => line.startsWith("| "));
  return lines.map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}
