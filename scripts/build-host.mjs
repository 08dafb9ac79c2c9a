// Writes what the host needs beside tsc's output. A bundler can be relied on to find modules, and no other file.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, posix, relative } from "node:path";
import { build } from "esbuild";

/** What can run on a thread. The host imports each one's source as `#programs/NAME`. */
const PROGRAMS = {
  kernel: "dist/engine/kernel/worker.js",
  "allocator-snapshot": "dist/engine/allocator/snapshot-state.js",
  "scheduler-snapshot": "dist/engine/scheduler/snapshot-state.js",
};

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

const writeText = (file, text) => write(file, `export default ${JSON.stringify(text)};\n`);

/** A thread starts no other, and is handed the compiled kernel. */
const withoutHostParts = {
  name: "without-host-parts",
  setup(bundler) {
    bundler.onResolve({ filter: /^#(threads|built|programs|libraries)/ }, ({ path }) => {
      return { path, external: true, sideEffects: false };
    });
  },
};

async function buildProgram(name, entry, variant) {
  const { outputFiles, metafile } = await build({
    ...{ entryPoints: [entry], bundle: true, write: false, metafile: true, format: "iife", globalName: "program" },
    ...{ platform: variant === "node" ? "node" : "browser", minifyWhitespace: true, plugins: [withoutHostParts] },
  });
  const [missing] = Object.values(metafile.outputs).flatMap(({ imports }) => imports);
  if (missing) throw new Error(`${entry} uses ${missing.path}, which a thread cannot import`);
  writeText(`dist/built/${variant}/${name}.js`, outputFiles[0].text);
}

/** It uses a few kilobytes of two libraries that would add 2 MB to every install. */
async function buildPortablePlatform() {
  const licenses = ["@noble/hashes", "fflate"].map((name) => {
    return `/*! ${name}\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`;
  });
  await build({
    ...{ entryPoints: ["dist/engine/platform/portable.js"], outfile: "dist/built/platform.js" },
    ...{ bundle: true, format: "esm", banner: { js: licenses.join("\n") } },
  });
}

async function modulesUnder(entryPoints) {
  const { metafile } = await build({
    ...{ entryPoints, bundle: true, write: false, metafile: true, outdir: "dist", format: "esm" },
    ...{ packages: "external", external: ["#*"] },
  });
  return Object.keys(metafile.inputs);
}

/**
 * Node takes most of a millisecond for each module, so it gets the main entry in one. The classes that users test
 * with `instanceof` stay outside, since the other entries must have the same ones.
 */
async function joinMainEntry() {
  const shared = new Set(await modulesUnder(["dist/engine/errors.js", "dist/engine/resources/resources.js"]));
  const withoutShared = {
    name: "without-shared",
    setup(bundler) {
      bundler.onResolve({ filter: /^\./, namespace: "file" }, ({ path, resolveDir }) => {
        const file = posix.join(relative(".", resolveDir).replaceAll("\\", "/"), path);
        return shared.has(file) ? { path: `./${posix.relative("dist", file)}`, external: true } : undefined;
      });
    },
  };
  await build({
    ...{ entryPoints: ["./dist/index.js"], outfile: "dist/index.joined.js", bundle: true, format: "esm" },
    ...{ packages: "external", external: ["#*"], plugins: [withoutShared] },
  });
}

/** `require` loads the ES modules themselves. Under `module: node16`, TypeScript allows only their types to be named. */
async function declareForRequire({ types, default: entry }) {
  const { metafile } = await build({ entryPoints: [entry], write: false, metafile: true, format: "esm" });
  const from = `from "./${basename(entry)}" with { "resolution-mode": "import" }`;
  const declare = (name) => [
    `export declare const ${name}: typeof entry.${name};`,
    ...(/^[A-Z]/.test(name) ? [`export type ${name} = entry.${name};`] : []),
  ];
  const values = Object.values(metafile.outputs)[0].exports.flatMap(declare);
  write(types.require, [`import type * as entry ${from};`, `export type * ${from};`, ...values, ""].join("\n"));
}

writeText("dist/built/kernel.js", readFileSync("dist/engine/kernel/kernel.wasm", "base64"));
await buildPortablePlatform();
for (const [name, entry] of Object.entries(PROGRAMS)) {
  for (const variant of ["node", "portable"]) await buildProgram(name, entry, variant);
}
await joinMainEntry();
for (const entry of Object.values(JSON.parse(readFileSync("package.json", "utf8")).exports)) {
  if (entry.types) await declareForRequire(entry);
}
