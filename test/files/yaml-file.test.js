import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { readYamlFile } from "../../dist/files/yaml-file.js";
import { scratchFile } from "./scratch.js";

async function read(content, isText = () => false) {
  return (await readYamlFile(scratchFile("f.yaml", content), { schema: z.unknown(), maxMiB: 1, isText })).value;
}

test.each([
  "a: &x 1\nb: &y [*x]\nc: &x 2\nd: *y\ne: *x",
  "a: &x { k: &z 1 }\nb: &z 2\nc: *x\nd: *z",
  "a: &a { k: 1, l: 1 }\nb: &b { k: 2, m: 2 }\nc: { l: 3, <<: [*a, *b], m: 3 }",
  "a: { <<: &x { k: 1 } }\nb: { <<: *x, '<<x': 2 }",
  "&key a: [k: v, ~, { b }]\nc: *key",
])("aliases and merges mean what the library makes of them: %j", async (content) => {
  expect(await read(content)).toEqual(parse(content, { merge: true }));
});

test("any data comes back as it was written", async () => {
  await fc.assert(
    fc.asyncProperty(fc.jsonValue(), fc.boolean(), async (part, asJson) => {
      const shared = JSON.parse(JSON.stringify([part]));
      const value = { first: shared, again: shared };
      expect(await read(asJson ? JSON.stringify(value) : stringify(value))).toEqual(value);
    }),
  );
});

test("a number that an alias brings to a place for text keeps its spelling", async () => {
  expect(await read("a: &x 0.10\nb: *x", ([key]) => key === "b")).toEqual({ a: 0.1, b: "0.10" });
});

test.each([
  ["a:\n  b: &x { c: *x }", /:2: "\*x" is inside its own anchor/],
  ["a: &x\n  <<: *x", /:2: "\*x" is inside its own anchor/],
  ["a:\n  <<: 1", /:2: a: << needs a mapping/],
  ["a: { weight: 2,5 }", /:1: a: the comma splits "2,5" in two/],
  ["a: { resources: mem:1,024GiB, b: 1 }", /:1: a: the comma splits "mem:1,024GiB"/],
  ["a: !!omap [b: 1]", /:1: a: expected a plain list or mapping/],
  ["a: 1\nb: !secret x", /:2: .*Unresolved tag/],
])("%j is refused", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
