// Where Node itself resolves the modules. Most programs have no pattern and no XML, so these load on first use.
import type * as bundled from "./static.js";

function load(name: string): unknown {
  return process.getBuiltinModule("node:module").createRequire(import.meta.url)(name);
}

export const loadRe2 = (() => load("re2js")) as typeof bundled.loadRe2;
export const loadSaxes = (() => load("saxes")) as typeof bundled.loadSaxes;
export const loadSniffer = (() => load("encoding-sniffer/sniffer")) as typeof bundled.loadSniffer;
