import { createAllocator, createAllocatorSync } from "fairlot";
import { describe, it } from "vitest";
import { allocatorRecordings, readRecording } from "../support/recordings.js";
import { expectToReplay } from "../support/replay.js";

describe.each([
  ["in the calling thread", createAllocatorSync],
  ["on a worker", createAllocator],
])("an allocator %s", (_, create) => {
  it.each(allocatorRecordings)("makes Mesos' decisions in the %s scenarios", async (name) => {
    for (const scenario of readRecording(name)) await expectToReplay(create, scenario);
  });
});
