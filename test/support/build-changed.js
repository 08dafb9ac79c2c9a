// Builds what the tests load. The kernels take most of a build's minute, so they are kept while their sources are the same.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "build/kernels.sha1";
const KERNELS = ["dist/engine/kernel/kernel.wasm", "build/kernel.wasm"];
const SOURCES = [
  ...["assembly", "protocol", "scripts", "src/engine/kernel", "asconfig.json", "package.json", "package-lock.json"],
  ...filesIn("test/support").filter((file) => file.endsWith(".ts")),
];

function filesIn(path) {
  if (!existsSync(path) || path.includes("generated")) return [];
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];
}

function digestOf(paths) {
  const hash = createHash("sha1");
  for (const file of paths.flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

const run = (command) => execSync(command, { stdio: "inherit" });
const sources = digestOf(SOURCES);

if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === sources + digestOf(KERNELS)) {
  run("npm run --silent build:host && tsc -p src/browser");
} else {
  run("npm run --silent setup && npm run --silent build:checked");
  writeFileSync(STAMP, sources + digestOf(KERNELS));
}
