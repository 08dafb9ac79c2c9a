// Writes what the host needs beside tsc's output. A bundler can be relied on to find modules, and no other file.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";

/** What can run on a thread. The host imports each one's source as `#programs/NAME`. */
const PROGRAMS = {
  kernel: "dist/engine/kernel/worker.js",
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

writeText("dist/built/kernel.js", readFileSync("dist/engine/kernel/kernel.wasm", "base64"));
for (const [name, entry] of Object.entries(PROGRAMS)) {
  for (const variant of ["node", "portable"]) await buildProgram(name, entry, variant);
}
