import { readFileSync, readdirSync } from "node:fs";

const DIST = new URL("../", import.meta.url);
const FOLDERS = { dashboard: ["browser/dashboard"], report: ["browser/charts", "browser/report"] };

/** The compiled modules that a page may import, by their paths within the package's `dist/`. */
export function pageModules(page: keyof typeof FOLDERS): [path: string, source: string][] {
  return ["wording", "browser/common", ...FOLDERS[page]].flatMap((folder) =>
    readdirSync(new URL(folder, DIST))
      .filter((name) => name.endsWith(".js"))
      .map((name): [string, string] => [`${folder}/${name}`, readFileSync(new URL(`${folder}/${name}`, DIST), "utf8")]),
  );
}
