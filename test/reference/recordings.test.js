import { describe, it } from "vitest";
import { allocatorRecordings, readRecording } from "../support/recordings.js";
import { expectResourcesToMatch, expectToReplay } from "../support/replay.js";
import { createReferenceAllocator } from "./allocator.js";
import { Bundle } from "./bundle.js";
import { parseLimits } from "./parse.js";

describe("the reference model", () => {
  it("computes with resources as Mesos does", () => {
    const shrink = (bundle, limits) => bundle.shrinkToLimits(parseLimits(limits));
    for (const recorded of readRecording("resources"))
      expectResourcesToMatch({ parse: Bundle.parse, shrink }, recorded);
  });

  it.each(allocatorRecordings)("makes Mesos' decisions in the %s scenarios", async (name) => {
    for (const scenario of readRecording(name)) await expectToReplay(createReferenceAllocator, scenario);
  });
});
