import { describe, expect, it } from "vitest";
import { setUp } from "../support/scheduler-examples.js";

const thrownBy = (action) => {
  try {
    action();
  } catch ({ code, path, figures }) {
    return { code, path, figures };
  }
};

const queues = {
  stopped: { stopped: true },
  full: { maxApplications: 0 },
  small: { maximumAllocation: "cpus:2" },
  closed: { accessiblePartitions: [] },
};
const asks = [
  { id: "first", resources: "cpus:1" },
  { id: "second", resources: "cpus:3" },
];

describe.each([
  ["stopped", asks, { code: "QUEUE_STOPPED", path: ["queue"], figures: {} }],
  ["full", asks, { code: "LIMIT_EXCEEDED", path: [], figures: { limit: 0 } }],
  ["small", asks, { code: "INVALID_RESOURCES", path: ["asks", 1, "resources"], figures: { value: 3, limit: 2 } }],
  [
    "closed",
    [asks[0], { ...asks[1], partition: "x" }],
    { code: "INVALID_QUEUE", path: ["asks", 1, "partition"], figures: {} },
  ],
])("a submission to the %s queue", (queue, asks, error) => {
  it("is refused with the field and the figures", () => {
    const { scheduler } = setUp({ queues });
    expect(thrownBy(() => scheduler.submit({ id: "app", queue, asks }))).toEqual(error);
  });

  it("is taken if it was already accepted, and so are its later asks", () => {
    const { scheduler, used } = setUp({ queues, agents: { n1: "cpus:8" } });
    scheduler.submit({ id: "app", queue, asks, alreadyAccepted: true });
    scheduler.ask("app", [{ ...asks[1], count: 0 }], { alreadyAccepted: true });
    scheduler.schedule();
    expect(used("app")).toBe(1);
    expect(thrownBy(() => scheduler.submit({ id: "next", queue, asks }))).toEqual(error);
  });
});

it("a path starts within the argument that has the field", () => {
  const { scheduler } = setUp({ queues, agents: { n1: "cpus:8" } });
  scheduler.submit({ id: "app", queue: "small" });
  const container = { applicationId: "app", agentId: "n1", resources: "cpus:1" };
  const calls = [
    () => scheduler.ask("app", asks),
    () => scheduler.ask("app", [asks[0], { ...asks[1], count: -1 }]),
    () => scheduler.adopt({ ...container, applicationId: "gone" }),
    () => scheduler.adopt({ ...container, agentId: "gone" }),
    () => scheduler.finish("gone"),
  ];
  const paths = [[1, "resources"], [1, "count"], ["applicationId"], ["agentId"], []];
  expect(calls.map((call) => thrownBy(call).path)).toEqual(paths);
});

it("accepted work still needs its queue", () => {
  const { scheduler } = setUp({ queues });
  const submit = () => scheduler.submit({ id: "app", queue: "gone", alreadyAccepted: true });
  expect(thrownBy(submit).code).toBe("UNKNOWN_QUEUE");
});

describe("a reason has the figures", () => {
  const reasonsOf = (scheduler, id) => scheduler.explain(id).map((reason) => ({ ...reason, message: undefined }));

  it("of a queue's maximum", () => {
    const { scheduler, run } = setUp({ queues: { q: { maximum: { cpus: 5 } } }, agents: { n1: "cpus:8" } });
    run("app", "cpus:1.5", 4);
    const figures = { queue: "root.q", resource: "cpus", limit: 5, used: 4.5, wanted: 1.5 };
    expect(reasonsOf(scheduler, "app")).toEqual([
      { code: "QUEUE_AT_MAXIMUM", askId: "default", agents: 1, ...figures },
    ]);
  });

  it("of a gang, in containers", () => {
    const { scheduler, run } = setUp({ agents: { n1: "cpus:4" } });
    run("app", "cpus:1", 6, { gang: true });
    expect(reasonsOf(scheduler, "app")).toEqual([
      { code: "NEVER_FITS_CLUSTER", askId: "default", agents: 1, wanted: 6, available: 4 },
    ]);
  });
});
