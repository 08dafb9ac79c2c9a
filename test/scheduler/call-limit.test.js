// One call places a million containers at most. These cases are too large for the checked kernel.
import { createSchedulerSync } from "fairlot";
import { describe, expect, it } from "vitest";
import { withCode } from "../support/examples.js";
import { setUp } from "../support/scheduler-examples.js";

const MILLION = 1_000_000;
const TINY = "mem:0.001";
const withRoomFor = (count) => setUp({ create: createSchedulerSync, agents: { n1: `mem:${count / 1000}` } });

describe("a billion tiny containers in one ask", () => {
  it("are placed a million at a time, and schedule says that it goes on at once", () => {
    const { scheduler, submit, scheduleAt, reasons, codes } = withRoomFor(MILLION + 5);
    submit("swarm", TINY, 1000 * MILLION);
    const first = scheduleAt(7);
    expect([first.placed.length, first.nextAt]).toEqual([MILLION, 7000]);
    expect(reasons("swarm")).toEqual([
      'NEXT_CALL: ask "default" waits for the next call, since one places 1000000 containers at most',
    ]);
    const second = scheduleAt(7);
    expect([second.placed.length, second.nextAt, codes("swarm")]).toEqual([5, undefined, ["NOT_ENOUGH_FREE"]]);
    expect(scheduler.application("swarm").asks[0].pending).toBe(999 * MILLION - 5);
  });

  it("are placed a million at a time by a heartbeat too", () => {
    const { scheduler, submit } = withRoomFor(MILLION + 5);
    submit("swarm", TINY, 1000 * MILLION);
    expect([0, 1].map(() => scheduler.heartbeat("n1").placed.length)).toEqual([MILLION, 5]);
  });

  it("are refused as a gang", () => {
    const { scheduler, submit } = withRoomFor(1000 * MILLION);
    const refused = () => submit("swarm", TINY, 1000 * MILLION, { gang: true });
    expect(refused).toThrow(withCode("LIMIT_EXCEEDED"));
    expect(refused).toThrow('ask "default" is a gang of 1000000000, and a gang can have 1000000 containers at most');
    expect(() => scheduler.application("swarm")).toThrow(withCode("UNKNOWN_APPLICATION"));
  });
});

describe("a gang cannot pass a million", () => {
  it("by being added to", () => {
    const { scheduler, submit } = withRoomFor(2 * MILLION);
    submit("gang", TINY, MILLION, { gang: true });
    expect(() => scheduler.ask("gang", [{ count: 1 }], { add: true })).toThrow("is a gang of 1000001");
    expect(scheduler.application("gang").asks[0].pending).toBe(MILLION);
  });

  it("as several asks that start together", () => {
    const { scheduler, served, codes } = withRoomFor(2 * MILLION);
    const asks = ["one", "two"].map((id) => ({ id, resources: TINY, count: 600_000, gang: true }));
    scheduler.submit({ id: "gangs", asks });
    expect(served()).toBe("");
    expect(codes("gangs")).toContain("NEVER_FITS_CLUSTER");
  });
});

// It takes about 2 GiB, so it runs only if asked for.
it.runIf(process.env.FAIRLOT_TEST_LARGE)("a scheduler has ten million containers at most", () => {
  const { scheduler, submit, reasons } = withRoomFor(11 * MILLION);
  submit("swarm", TINY, 1000 * MILLION);
  const counts = Array.from({ length: 11 }, () => scheduler.schedule().placed.length);
  expect(counts).toEqual([...Array(10).fill(MILLION), 0]);
  expect(reasons("swarm")).toEqual([
    'CONTAINER_LIMIT: ask "default" would take the scheduler past its limit of 10000000 containers',
  ]);
  const adopt = () => scheduler.adopt({ applicationId: "swarm", agentId: "n1", resources: TINY });
  expect(adopt).toThrow(withCode("LIMIT_EXCEEDED"));
  scheduler.release(1);
  expect(scheduler.schedule().placed).toHaveLength(1);
});
