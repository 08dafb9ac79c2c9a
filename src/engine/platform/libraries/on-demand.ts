// Where Node itself resolves the modules, this stands for the files beside it, whose imports are for bundlers to
// follow. Most programs have no pattern and no XML, and the kernel's file is quicker to read than its base64.
import type * as kernel from "./kernel.js";
import type * as re2 from "./re2.js";
import type * as xml from "./xml.js";

function load(name: string): unknown {
  return process.getBuiltinModule("node:module").createRequire(import.meta.url)(name);
}

export const loadRe2 = (() => load("re2js")) as typeof re2.loadRe2;
export const loadSaxes = (() => load("saxes")) as typeof xml.loadSaxes;
export const loadSniffer = (() => load("encoding-sniffer/sniffer")) as typeof xml.loadSniffer;

export const readKernel: typeof kernel.readKernel = () =>
  process.getBuiltinModule("node:fs").readFileSync(new URL("../../kernel/kernel.wasm", import.meta.url));
