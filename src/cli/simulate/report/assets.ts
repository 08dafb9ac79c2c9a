import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { posix } from "node:path";
import { pageModules } from "../../../system/page-modules.js";

export function readUplotFile(path: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`uplot/${path}`), "utf8");
}

/** An import map that holds the page's modules themselves, so that one file needs no bundler. */
export function inlineModules(): { imports: Record<string, string> } {
  const imports: Record<string, string> = {
    uplot: dataUrl(`${readUplotFile("dist/uPlot.iife.min.js")}\nexport default uPlot;`),
  };
  for (const [path, source] of pageModules("report")) {
    // Nothing is relative to a data: URL, so the modules name each other through the map.
    imports[path] = dataUrl(source.replaceAll(/(?<= from ")\.[^"]+/g, (target) => posix.join(path, "..", target)));
  }
  return { imports };
}

function dataUrl(source: string): string {
  return `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
}
