// Each takes a project and a folder for the output, and returns the script. Any warning fails, but for those about size.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { expect } from "vitest";
import webpack from "webpack";

async function withEsbuild(entry, outfile, options) {
  const { warnings } = await esbuild.build({ entryPoints: [entry], bundle: true, outfile, ...options });
  expect(warnings).toEqual([]);
  return outfile;
}

async function withVite(root, options) {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const customLogger = { ...vite.createLogger("error"), warn, warnOnce: warn };
  await vite.build({ root, configFile: false, logLevel: "warn", customLogger, ...options });
  expect(warnings.filter((message) => !/chunks are larger|is not inside project root/.test(message))).toEqual([]);
}

async function withWebpack(context, path, target) {
  const stats = await promisify(webpack)({
    context,
    entry: "./main.mjs",
    mode: "production",
    target,
    output: { path },
  });
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  expect([
    ...errors,
    ...warnings.filter(({ message }) => !/size limit|performance recommendations/.test(message)),
  ]).toEqual([]);
  return join(path, "main.js");
}

export const BUNDLERS = {
  esbuild: {
    "node-esm": (project, out) =>
      withEsbuild(join(project, "main.mjs"), join(out, "main.mjs"), { platform: "node", format: "esm" }),
    "node-cjs": (project, out) => withEsbuild(join(project, "main.cjs"), join(out, "main.cjs"), { platform: "node" }),
    browser: (project, out) => withEsbuild(join(project, "main.mjs"), join(out, "main.js")),
  },
  vite: {
    // By default, a build for a server leaves packages outside.
    async node(project, outDir) {
      await withVite(project, { build: { ssr: "main.mjs", outDir }, ssr: { noExternal: true } });
      return join(outDir, "main.mjs");
    },
    async browser(project, outDir) {
      writeFileSync(join(project, "index.html"), '<script type="module" src="/main.mjs"></script>');
      // The polyfill needs a document, and the bundle is run in Node too.
      await withVite(project, { build: { outDir, modulePreload: { polyfill: false } } });
      const assets = join(outDir, "assets");
      return join(
        assets,
        readdirSync(assets).find((file) => file.startsWith("index")),
      );
    },
  },
  webpack: {
    node: (project, out) => withWebpack(project, out, "node"),
    browser: (project, out) => withWebpack(project, out, "web"),
  },
};
