import { expect, test } from "vitest";
import { namesIn, pathOf } from "../../dist/engine/scheduler/queue-path.js";

const textsOf = (length) =>
  length === 0 ? [""] : textsOf(length - 1).flatMap((text) => [..."a.\\"].map((last) => text + last));
const names = [1, 2, 3, 4].flatMap(textsOf);
const pairs = names.flatMap((parent) => names.map((child) => [parent, child]));

test("a path gives back the names that it was made of", () => {
  expect(pairs.map((pair) => namesIn(pathOf(pair)))).toEqual(pairs);
});

test("names without dots stand in a path as they are, as in what releases have stored", () => {
  const plain = pairs.filter((pair) => !pair.join("").includes("."));
  expect(plain.map(pathOf)).toEqual(plain.map((pair) => pair.join(".")));
});
