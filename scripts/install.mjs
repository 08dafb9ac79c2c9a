// Installs the locked dependencies unless they are already there, so that `npm start`, `test` and `pack` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  console.log("Installing the dependencies.");
  // It would inherit the --silent of its caller, and then fail without a word.
  const install = [process.env.npm_execpath, "ci", "--include=dev", "--ignore-scripts", "--loglevel=warn"];
  process.exitCode = spawnSync(process.execPath, install, { stdio: "inherit" }).status ?? 1;
}
