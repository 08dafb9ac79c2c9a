import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { setUp } from "../support/scheduler-examples.js";
import { plain } from "../support/scheduler-scripts/scripts.js";
import { contentOf } from "../support/scheduler-scripts/state.js";

const read = (name) => readFileSync(new URL(`../fixtures/snapshots/${name}`, import.meta.url));

// Never write these fixtures again: they stand for what users have stored.
test("a snapshot of format 1 opens whole, and goes on as it did", () => {
  const { scheduler, clock } = setUp({ restore: read("scheduler-1.snapshot"), replay: true });
  const calls = JSON.parse(read("scheduler-1.json"));
  expect(calls.length).toBeGreaterThan(8);
  for (const { atMs, call, args, result } of calls) {
    clock.nowMs = atMs;
    expect(plain(scheduler[call](...args)), `${call} at ${atMs} ms`).toEqual(result);
  }
});

test("the present format is format 1, so a change to what is stored needs a new version", () => {
  const stored = read("scheduler-1.snapshot");
  expect(contentOf(setUp({ restore: stored, replay: true }).scheduler.snapshot())).toEqual(contentOf(stored));
});
