import { describe, expect, it } from "vitest";
import { alike, ownersOf, setUp } from "../support/scheduler-examples.js";

/** Of 10 cpus, 6 are busy until 100 s, and the head needs 8. So 4 are idle now, and 2 will be spare. */
function behindHead(estimateSeconds = 100) {
  const example = setUp({ backfill: true, agents: alike(10, "cpus:1") });
  example.run("running", "cpus:1", 6, { estimateSeconds });
  example.run("head", "cpus:1", 8, { gang: true });
  return example;
}

describe("backfill", () => {
  it.each([
    ["that ends in time takes all that is idle", 100, 4],
    ["that ends later takes only what the head leaves", 100.001, 2],
    ["without an estimate takes only what the head leaves", undefined, 2],
  ])("a later ask %s", (_, estimateSeconds, count) => {
    expect(behindHead().run("later", "cpus:1", 9, { estimateSeconds })).toHaveLength(count);
  });

  it("finds a short ask behind a long one that is otherwise alike", () => {
    const { submit, served } = behindHead();
    submit("long", "cpus:1", 3, { estimateSeconds: 500, gang: true });
    submit("short", "cpus:1", 3, { estimateSeconds: 50, gang: true });
    expect(served()).toBe("short short short");
  });

  it("counts the time that has passed, and starts the head on time", () => {
    const { scheduler, submit, scheduleAt } = behindHead();
    submit("later", "cpus:1", 9, { estimateSeconds: 50 });
    expect(ownersOf(scheduleAt(51).placed)).toBe("later later");
    scheduler.finish("running");
    expect(ownersOf(scheduleAt(100).placed)).toBe(Array(8).fill("head").join(" "));
  });

  it("kills nothing that overruns, and still keeps the head's room", () => {
    const { submit, scheduleAt } = behindHead();
    submit("later", "cpus:1", 9, { estimateSeconds: 1 });
    expect(scheduleAt(500)).toMatchObject({ placed: { length: 2 }, marked: [], preempted: [] });
  });

  it("drains agents where the running containers have no estimates", () => {
    const { run, codes } = behindHead(Infinity);
    expect(run("later", "cpus:1", 9, { estimateSeconds: 1 })).toEqual([]);
    expect(codes("later")).toContain("HELD_FOR_EARLIER");
  });
});
