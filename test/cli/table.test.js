import { expect, test } from "vitest";
import { table } from "../../dist/cli/table.js";

test("a wide character takes two columns, and an accent none", () => {
  const rows = [["研究所"], ["e\u0301quipe"], ["ab"]];
  expect(table(["q"], ["l"], rows).split("\n").slice(2)).toEqual(["| 研究所 |", "| e\u0301quipe |", "| ab     |"]);
});

test("Thai vowel marks take no column", () => {
  expect(
    table(["q"], ["l"], [["ที่"], ["ab"]])
      .split("\n")
      .slice(2),
  ).toEqual(["| ที่  |", "| ab |"]);
});
