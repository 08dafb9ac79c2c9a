import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";

const BROWSER_FOLDER = new URL("../../../browser/report/", import.meta.url);

export function readUplotFile(path: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`uplot/${path}`), "utf8");
}

/** An import map that holds the page's modules themselves, so that one file needs no bundler. */
export function inlineModules(): { imports: Record<string, string> } {
  const imports: Record<string, string> = {
    uplot: dataUrl(`${readUplotFile("dist/uPlot.iife.min.js")}\nexport default uPlot;`),
  };
  for (const name of readdirSync(BROWSER_FOLDER).filter((each) => each.endsWith(".js"))) {
    // Nothing is relative to a data: URL, so the modules name each other through the map.
    const source = readFileSync(new URL(name, BROWSER_FOLDER), "utf8").replaceAll(' from "./', ' from "report/');
    imports[`report/${name}`] = dataUrl(source);
  }
  return { imports };
}

function dataUrl(source: string): string {
  return `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
}
