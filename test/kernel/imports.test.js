// The kernel's folders are layers: one that imports another, however indirectly, is not imported by it.
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../assembly", import.meta.url));

/** Pairs of an importing file and an imported one, as paths within the kernel. */
function readImports() {
  const files = readdirSync(ROOT, { recursive: true }).filter((file) => file.endsWith(".ts"));
  return files.flatMap((file) =>
    ts
      .preProcessFile(readFileSync(join(ROOT, file), "utf8"))
      .importedFiles.map(({ fileName }) => [file, relative(ROOT, join(ROOT, dirname(file), fileName))])
      .filter(([, target]) => !target.startsWith("..")),
  );
}

/** Each import that leads to a folder from which the importer's own can be reached again. */
function importsInCycles(imports) {
  const crossing = imports.filter(([from, to]) => dirname(from) !== dirname(to));
  const reachedFrom = (start) => {
    const reached = new Set([start]);
    for (const folder of reached)
      for (const [from, to] of crossing) if (dirname(from) === folder) reached.add(dirname(to));
    return reached;
  };
  return crossing.filter(([from, to]) => reachedFrom(dirname(to)).has(dirname(from))).map((pair) => pair.join(" > "));
}

test("a cycle is found though no files form one, and however long it is", () => {
  const chain = [
    ["a/one", "a/two"],
    ["a/two", "b/one"],
    ["b/two", "c/one"],
    ["d/one", "a/one"],
  ];
  expect(importsInCycles(chain)).toEqual([]);
  expect(importsInCycles([...chain, ["c/two", "a/one"]])).toEqual(["a/two > b/one", "b/two > c/one", "c/two > a/one"]);
});

test("no folder of the kernel is part of an import cycle with another", () => {
  const imports = readImports();
  expect(imports.length).toBeGreaterThan(100);
  expect(importsInCycles(imports)).toEqual([]);
});
