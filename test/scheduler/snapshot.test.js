import { createAllocatorSync, createScheduler, createSchedulerSync } from "fairlot";
import { sealSnapshot } from "../../dist/engine/common/snapshot-format.js";
import { contentOf } from "../support/scheduler-scripts/state.js";
import { describe, expect, it } from "vitest";
import { createCheckedScheduler } from "../support/checked.js";
import { withCode } from "../support/examples.js";
import { idsOf, setUp } from "../support/scheduler-examples.js";

/** Containers 3 and 4 are marked at 0 s. */
function contested() {
  const withGpus = { resources: "gpus:3", partition: "x" };
  const agents = { n1: "cpus:4", n2: withGpus, n3: withGpus };
  const example = setUp({ queues: { a: {}, b: {} }, preemption: true, agents });
  example.run("hog", "cpus:1", 4, { queue: "a" });
  example.run("needy", "cpus:1", 2, { queue: "b", gang: true });
  return example;
}

/** A heartbeat has also reserved a GPU agent. */
function busy() {
  const example = contested();
  example.submit("train", "gpus:2", 2, { queue: "a", partition: "x" });
  example.scheduler.heartbeat("n2");
  return example;
}

/** Beside the claim there is a hold. */
function planned() {
  const example = contested();
  const inX = { queue: "a", partition: "x" };
  example.run("running", "gpus:3", 1, inX);
  example.run("wide", "gpus:3", 2, { ...inX, gang: true });
  example.run("later", "gpus:1", 1, inX);
  expect(["needy", "later"].map((id) => example.codes(id)[0])).toEqual(["WAITING_FOR_PREEMPTION", "HELD_FOR_EARLIER"]);
  return example;
}

/** The paths of all values in a JSON value. */
const pathsIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])])
    : [];

describe("a snapshot", () => {
  it("keeps the grace that is left, under a clock with another origin", () => {
    const { scheduler, clock } = contested();
    clock.nowMs = 5000;
    const { scheduleAt } = setUp({ restore: scheduler.snapshot() });
    expect(scheduleAt(0)).toMatchObject({ marked: [], preempted: [], nextAt: 10_000 });
    expect(idsOf(scheduleAt(10).preempted)).toEqual([3, 4]);
  });

  it("keeps marks that a heartbeat has seen, for which schedule then names an ask", () => {
    const { scheduler, clock } = busy();
    clock.nowMs = 5000;
    const marked = [3, 4].map((id) => ({ id, for: { applicationId: "needy", askId: "default" } }));
    expect(setUp({ restore: scheduler.snapshot() }).scheduleAt(0)).toMatchObject({ marked, nextAt: 10_000 });
  });

  describe("with containers that are preempted and not yet released", () => {
    const victim = { id: 4, for: { applicationId: "needy", askId: "default" } };

    function restored(options) {
      const { scheduler, scheduleAt } = contested();
      scheduleAt(15);
      scheduler.release(3);
      return setUp({ restore: scheduler.snapshot(), ...options });
    }

    it("flags them, and keeps their room for the ask", () => {
      const { scheduler, submit, served } = restored();
      expect(scheduler.containers().map(({ preempted }) => preempted)).toEqual([undefined, undefined, true]);
      submit("later", "cpus:1", 1, { queue: "a" });
      expect(served()).toBe("");
      scheduler.release(4);
      expect(served()).toBe("needy needy");
    });

    it.each(["schedule", "heartbeat"])(
      "reports them in the first %s alone, as the kill may have been lost",
      (method) => {
        const { scheduler } = restored();
        expect(scheduler[method]("n1").preempted).toMatchObject([method === "schedule" ? victim : { id: 4 }]);
        expect(scheduler[method]("n1").preempted).toEqual([]);
        const { value } = scheduler.metrics().find(({ name }) => name === "fairlot_containers_preempted_total");
        expect(value).toBe(2);
      },
    );

    it("does not report one that is released first", () => {
      const { scheduler } = restored();
      scheduler.release(4);
      expect(scheduler.schedule().preempted).toEqual([]);
    });

    it("does not report them in a replay", () => {
      expect(restored({ replay: true }).scheduler.schedule().preempted).toEqual([]);
    });
  });

  it("keeps the options, except those given beside it", () => {
    const restore = busy().scheduler.snapshot();
    const { scheduleAt, sizes } = setUp({ restore, preemption: false });
    expect([scheduleAt(99).preempted, sizes("guarantee")]).toEqual([[], { a: "cpus:2", b: "cpus:2" }]);
  });

  it("moves between the calling thread and a worker, with a reservation for GPUs", async () => {
    const restore = busy().scheduler.snapshot();
    const worker = await createScheduler({ restore, replay: true, clock: () => 0 });
    const [again, { reserved }] = await Promise.all([worker.snapshot(), worker.application("train"), worker.close()]);
    expect([contentOf(again), `${reserved}`]).toEqual([contentOf(restore), "gpus:2"]);
  });

  it("is refused when cut at any length, or changed in any byte", () => {
    const bytes = busy().scheduler.snapshot();
    for (const [index, byte] of bytes.entries()) {
      for (const restore of [bytes.slice(0, index), bytes.with(index, byte ^ (1 << (index % 8)))]) {
        expect(() => createSchedulerSync({ restore }), `byte ${index}`).toThrow(withCode("INVALID_SNAPSHOT"));
      }
    }
  });

  it("is refused by the other engine", () => {
    const allocator = createAllocatorSync();
    expect(() => createSchedulerSync({ restore: allocator.snapshot() })).toThrow(withCode("INVALID_SNAPSHOT"));
    expect(() => createAllocatorSync({ restore: busy().scheduler.snapshot() })).toThrow(withCode("INVALID_SNAPSHOT"));
    allocator.close();
  });

  it.each([
    ["a reservation", busy],
    ["a hold and a claim", planned],
  ])("of %s, with a sound checksum and any one wrong value, is refused, or opens and works", (_, build) => {
    const content = contentOf(build().scheduler.snapshot());
    const outcomes = new Set();
    for (const path of pathsIn(content)) {
      for (const wrong of [null, -1, 1, true, "n1"]) {
        const changed = structuredClone(content);
        path.slice(0, -1).reduce((value, key) => value[key], changed)[path.at(-1)] = wrong;
        try {
          const scheduler = createCheckedScheduler({ restore: sealSnapshot(changed), clock: () => 0 });
          for (const { id } of scheduler.agents()) scheduler.heartbeat(id);
          scheduler.schedule();
          for (const { id } of scheduler.agents()) scheduler.removeAgent(id);
          scheduler.close();
          outcomes.add("works");
        } catch (error) {
          outcomes.add(error.code === "INVALID_SNAPSHOT" ? "refused" : `${path} = ${wrong}: ${error}`);
        }
      }
    }
    expect([...outcomes].sort()).toEqual(["refused", "works"]);
  });
});
