import { expect, test } from "vitest";
import { readNumber } from "../../dist/files/numbers.js";

test.each([
  ["64", 64],
  ["-1", -1],
  ["31.5", 31.5],
  ["31,5", 31.5],
  ["0,125", 0.125],
  ["1234,567", 1234.567],
  ["1,048,576", 1048576],
  ["1.048.576", 1048576],
  ["1,234.5", 1234.5],
  ["1.234,567", 1234.567],
  ["262 144", 262144],
  ["262\u202f144,5", 262144.5],
  ["1'024", 1024],
  ["1,2E+3", 1200],
])("%s has one reading", (text, value) => {
  expect(readNumber(text, false)).toEqual({ value });
});

test.each(["", "n/a", "0x10", "1e999", "1,23,456", "1,234,5", "1.2.3", "4 8", "50%"])("%j is not a number", (text) => {
  expect(readNumber(text, true)).toEqual({ problem: `"${text}" is not a number` });
});

test("one mark before three digits is ambiguous, and the message gives both ways out", () => {
  expect(readNumber("1,024", true).problem).toBe(
    '"1,024" is ambiguous; write 1024 for thousands or 1.0240 for a fraction',
  );
  expect(readNumber("1.024", false).problem).toContain("ambiguous");
  expect(readNumber("1.024", true)).toEqual({ value: 1.024 });
  expect(readNumber("1.0240", false)).toEqual({ value: 1.024 });
});
