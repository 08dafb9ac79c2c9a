import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LAYERS } from "../eslint.config.js";

test("the docs list the folders in the order that the linter checks", () => {
  const page = readFileSync(new URL("../docs/architecture.md", import.meta.url), "utf8");
  const folders = [...page.matchAll(/^\| `src\/([\w/]+)\/` /gm)].map(([, folder]) => folder);
  expect(folders).toEqual(["engine", ...LAYERS, "browser", "playground"]);
});
