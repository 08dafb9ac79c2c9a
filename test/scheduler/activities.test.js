import { describe, expect, it } from "vitest";
import { alike, setUp } from "../support/scheduler-examples.js";

/** Each descent as lines, indented by depth. */
const linesOf = (activities, indent = "") =>
  activities.flatMap(({ type, name, state, reason = "", children }) => [
    `${indent}${type} ${name} ${state} ${reason}`.trimEnd(),
    ...linesOf(children, `${indent} `),
  ]);
const record = (scheduler, agentId = "n1") => linesOf(scheduler.heartbeat(agentId, { activities: true }).activities);

describe("a heartbeat's activities", () => {
  it("are absent unless asked for", () => {
    expect(setUp({ agents: { n1: "cpus:1" } }).scheduler.heartbeat("n1")).toEqual({
      placed: [],
      marked: [],
      unmarked: [],
      preempted: [],
    });
  });

  it("show what was passed over on the way to a container", () => {
    const { scheduler, submit } = setUp({ queues: { idle: {}, busy: {} }, agents: { n1: "cpus:1" } });
    submit("picky", "cpus:1", 1, { queue: "busy", constraints: [[{ attribute: "rack", exists: true }]] });
    submit("easy", "cpus:1", 1, { queue: "busy" });
    expect(record(scheduler)).toEqual([
      "queue root ACCEPTED",
      " queue root.idle SKIPPED NO_DEMAND",
      " queue root.busy ACCEPTED",
      "  application picky SKIPPED EXCLUDED_BY_CONSTRAINTS",
      "   ask default SKIPPED EXCLUDED_BY_CONSTRAINTS",
      "  application easy ALLOCATED",
      "   ask default ALLOCATED",
    ]);
    expect(record(scheduler)).toEqual(["queue root SKIPPED AGENT_FULL"]);
  });

  it("follow a reservation until it is a container", () => {
    const { scheduler, submit } = setUp({ agents: alike(2, "cpus:4") });
    submit("app", "cpus:3", 2);
    expect(record(scheduler).at(-1)).toBe("   ask default RESERVED AGENT_FULL");
    expect(`${scheduler.application("app").reserved}`).toBe("cpus:3");
    expect(record(scheduler).at(-1)).toBe("  ask default RE_RESERVED AGENT_FULL");
    scheduler.release(1);
    expect(record(scheduler).at(-1)).toBe("  ask default ALLOCATED");
  });

  it.each([
    ["LOCALITY_DELAY", "cpus:1", 1, { prefer: { agents: { n2: 1 }, racks: { r2: 1 } } }],
    ["NOT_PREFERRED", "cpus:1", 1, { prefer: { agents: { n2: 1 } }, relaxLocality: false }],
    ["GANG_INCOMPLETE", "cpus:1", 5, { gang: true }],
    ["AGENT_TOO_SMALL", "cpus:5", 1, {}],
  ])("give the reason %s", (reason, ...ask) => {
    const { scheduler, submit } = setUp({ agents: alike(2, "cpus:4") });
    submit("app", ...ask);
    expect(record(scheduler).at(-1).split(" ").at(-1)).toBe(reason);
  });
});
