import { describe, expect, test } from "vitest";
import { KernelArithmetic } from "../support/kernel.js";
import { readRecording } from "../support/recordings.js";
import { spell } from "../support/spelling.js";

const cases = readRecording("resources");

describe("the kernel's arithmetic gives Mesos' answers", () => {
  test("for contains, add and subtract", () => {
    const combined = cases.filter((each) => "sum" in each);
    const pairs = combined.map(({ a, b }) => [a, b]);
    const spellAll = ({ contains, sum, difference }) => [contains, spell(sum), spell(difference)];
    const kernel = new KernelArithmetic();
    expect(combined.length).toBeGreaterThan(500);
    expect(kernel.combine(pairs).map(spellAll)).toEqual(combined.map(spellAll));
    expect(kernel.contains(pairs)).toEqual(combined.map((each) => each.contains));
  });

  test("for shrink", () => {
    const shrunk = cases.filter((each) => "shrunk" in each);
    const results = new KernelArithmetic().shrink(shrunk.map(({ a, limits }) => [a, limits]));
    expect(shrunk.length).toBeGreaterThan(100);
    expect(results.map(spell)).toEqual(shrunk.map((each) => spell(each.shrunk)));
  });
});
