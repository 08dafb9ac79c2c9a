import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";

const BROWSER_FOLDER = new URL("../../../browser/", import.meta.url);

export function readUplotFile(path: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`uplot/${path}`), "utf8");
}

/** An import map that holds the page's modules themselves, so that one file needs no bundler. */
export function inlineModules(): { imports: Record<string, string> } {
  const imports: Record<string, string> = {
    uplot: dataUrl(`${readUplotFile("dist/uPlot.iife.min.js")}\nexport default uPlot;`),
  };
  for (const folder of ["common", "report"]) {
    for (const name of readdirSync(new URL(folder, BROWSER_FOLDER)).filter((each) => each.endsWith(".js"))) {
      const source = readFileSync(new URL(`${folder}/${name}`, BROWSER_FOLDER), "utf8");
      // Nothing is relative to a data: URL, so the modules name each other through the map.
      const mapped = source.replaceAll(' from "./', ` from "${folder}/`).replaceAll(' from "../', ' from "');
      imports[`${folder}/${name}`] = dataUrl(mapped);
    }
  }
  return { imports };
}

function dataUrl(source: string): string {
  return `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
}
