import { expect, test } from "vitest";
import { NESTED, ONE, P, load, loadRaw } from "./support.js";

const withPath = (...path) => expect.objectContaining({ path });

test.each([
  [{ "root.a.capacity": "much" }, "root.a.capacity"],
  [{ "root.a.state": {} }, "root.a.state"],
  [{ "root.queues": "a,a" }, "root.queues"],
  [{ "root.queues": "" }, "root.queues"],
  [{ "root.a.capacity": "[memory=1,memory=2]" }, "root.a.capacity"],
  [{ "root.a.priority": `\${${P}root.a.priority}` }, "root.a.priority"],
  [{ "root.a.user-settings.ann.weight": 2 }, "root.a.user-settings.ann.weight"],
  [{ ...NESTED, "root.a.y.capacity": "2w" }, "root.a.y.capacity"],
  [{ ...NESTED, "root.a.y.capacity": 50 }, "root.a.x.capacity"],
])("the path of %j is the key %s", (properties, key) => {
  expect(() => load({ ...ONE, ...properties })).toThrow(withPath(P + key));
});

test("a bad option has its own path, and bad XML has none", () => {
  expect(() => load(ONE, { directory: 1 })).toThrow(withPath("directory"));
  expect(() => load(ONE, { variables: { a: [] } })).toThrow(withPath("variables", "a"));
  expect(() => loadRaw("<configuration>")).toThrow(withPath());
});
