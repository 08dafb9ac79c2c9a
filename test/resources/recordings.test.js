import { Resources } from "fairlot";
import { describe, expect, it } from "vitest";
import { readRecording } from "../support/recordings.js";
import { expectResourcesToMatch } from "../support/replay.js";

const subject = { parse: (input) => Resources.parse(input), shrink: (resources, limits) => resources.shrink(limits) };

describe("Resources, as Mesos does,", () => {
  it.each([
    ["parses", "parsed"],
    ["refuses what is invalid", "invalid"],
    ["compares, adds and subtracts", "sum"],
    ["shrinks to limits", "shrunk"],
  ])("%s", (_, field) => {
    const cases = readRecording("resources").filter((recorded) => field in recorded);
    expect(cases).not.toHaveLength(0);
    for (const recorded of cases) expectResourcesToMatch(subject, recorded);
  });
});
