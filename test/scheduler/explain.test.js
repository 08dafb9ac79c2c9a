import { describe, expect, it } from "vitest";
import { alike, setUp } from "../support/scheduler-examples.js";

describe("explain", () => {
  it("is empty for an application that will be placed, or wants nothing", () => {
    const { submit, served, codes } = setUp({ agents: { small: "cpus:1", large: "cpus:4" } });
    submit("app", "cpus:2", 2);
    expect([codes("app"), served(), codes("app")]).toEqual([[], "app app", []]);
  });

  it("counts the agents that each reason rules out, the most first", () => {
    const { scheduler, run } = setUp({ agents: { ...alike(2, "cpus:4"), tiny: "cpus:1" } });
    run("app", "cpus:3", 3);
    expect(scheduler.explain("app")).toEqual([
      {
        code: "NOT_ENOUGH_FREE",
        askId: "default",
        agents: 2,
        message: 'ask "default" needs cpus:3, and 2 agents have at most cpus:1 free for it',
      },
      {
        code: "AGENT_TOO_SMALL",
        askId: "default",
        agents: 1,
        message: 'ask "default" needs cpus:3, and 1 agent has at most cpus:1 in all',
      },
    ]);
  });

  const never = 'ask "default" can never fit';
  it.each([
    [{ agents: {} }, ["cpus:1"], "NO_AGENTS: there are no agents"],
    [{}, ["cpus:1", 1, { partition: "x" }], 'NO_AGENTS: there are no agents in partition "x"'],
    [{}, ["gpus:1"], `NEVER_FITS_AGENT: ${never}: it needs gpus:1, and 2 agents have at most gpus:0 in all`],
    [{}, ["ports:[89-92]"], `NEVER_FITS_AGENT: ${never}: it needs ports:4, and 2 agents have at most ports:2 in all`],
    [
      {},
      ["cpus:3", 3, { gang: true }],
      `NEVER_FITS_CLUSTER: ${never}: it is a gang of 3, and the agents have room for 2 when they are empty`,
    ],
    [
      { queues: { a: { maximum: 25 } } },
      ["cpus:3"],
      `NEVER_FITS_QUEUE: ${never}: it needs cpus:3, and the maximum of queue "root.a" is cpus:2`,
    ],
    [
      { queues: { a: { userLimitFactor: 0.25 } } },
      ["cpus:3", 1, { user: "ada" }],
      `NEVER_FITS_USER_LIMIT: ${never}: it needs cpus:3, and the limit of user "ada" in queue "root.a" is cpus:2 at most`,
    ],
    [
      { queues: { a: { maxActiveApplications: 0 } } },
      ["cpus:1"],
      'ACTIVE_LIMIT: queue "root.a" is at its limit of 0 active applications',
    ],
    [
      {},
      ["cpus:1", 1, { constraints: [[{ attribute: "rack", exists: true }]] }],
      'EXCLUDED_BY_CONSTRAINTS: 2 agents do not meet the constraints of ask "default"',
    ],
    [
      {},
      ["cpus:1", 1, { prefer: { agents: { n9: 1 } }, relaxLocality: false }],
      'NOT_PREFERRED: 2 agents are not among those that ask "default" still insists on',
    ],
    [
      {},
      ["cpus:1", 3, { gang: true, prefer: { agents: { n1: 1, n2: 1 } }, relaxLocality: false }],
      'GANG_INCOMPLETE: ask "default" is a gang of 3, and there is room for 2 now',
    ],
  ])("says at once, with %j and %j: %s", (options, ask, reason) => {
    const { submit, reasons } = setUp({ agents: alike(2, "cpus:4;ports:[80-90]"), ...options });
    submit("app", ...ask);
    expect(reasons("app")).toEqual([reason]);
  });

  it("names the master that other asks wait for", () => {
    const { scheduler, reasons } = setUp({ agents: { n1: "cpus:4" } });
    scheduler.submit({
      id: "app",
      asks: [
        { id: "boss", resources: "cpus:1", master: true },
        { id: "work", resources: "cpus:1" },
      ],
    });
    expect(reasons("app")).toEqual([`WAITING_FOR_MASTER: ask "work" waits until the application's master is placed`]);
  });

  it("names a partition that has been closed, and agents that are deactivated", () => {
    const { scheduler, submit, reasons } = setUp({ agents: { n1: { resources: "cpus:4", partition: "x" } } });
    submit("app", "cpus:1", 1, { partition: "x" });
    scheduler.deactivateAgent("n1");
    expect(reasons("app")).toEqual(["AGENT_INACTIVE: 1 agent is deactivated"]);
    scheduler.configure({ queues: { default: { accessiblePartitions: [] } } });
    expect(reasons("app")).toEqual([
      'PARTITION_INACCESSIBLE: queue "root.default" may not use the agents in partition "x"',
    ]);
  });

  it("names the parent that is at its maximum, and the earlier ask for which a limit is kept", () => {
    const { run, reasons } = setUp({
      agents: { n1: "cpus:9" },
      queues: { p: { maximum: { cpus: 4 }, queues: { a: {} } } },
    });
    run("running", "cpus:2");
    run("gang", "cpus:1", 3, { gang: true });
    run("later", "cpus:1");
    expect(reasons("gang")).toEqual([
      'QUEUE_AT_MAXIMUM: queue "root.p" holds cpus:2 of its maximum of cpus:4, and ask "default" needs cpus:3 more',
    ]);
    expect(reasons("later")).toContain(
      'KEPT_FOR_EARLIER: what ask "default" needs of the limits in queue "root.p.a" is kept for application "gang", which came first',
    );
  });

  it("names the gang that room is held for", () => {
    const { run, reasons } = setUp({ agents: { n1: "cpus:4" } });
    run("running", "cpus:2");
    run("gang", "cpus:1", 3, { gang: true });
    run("later", "cpus:1");
    expect(reasons("gang")).toEqual(['GANG_INCOMPLETE: ask "default" is a gang of 3, and there is room for 2 now']);
    expect(reasons("later")).toEqual([
      'HELD_FOR_EARLIER: 1 agent has room for ask "default", which is held for application "gang"',
    ]);
  });

  it("names agents that a heartbeat has reserved", () => {
    const { scheduler, submit, reasons } = setUp({ agents: { n1: "cpus:4", n2: "cpus:2;disk:1" } });
    submit("large", "cpus:3", 2);
    scheduler.heartbeat("n1");
    scheduler.deactivateAgent("n2");
    submit("small", "cpus:1");
    expect(reasons("small")).toContain('RESERVED_FOR_OTHERS: 1 agent is reserved for other asks than ask "default"');
  });

  it("names agents whose preempted containers are not released yet", () => {
    const { scheduler, scheduleAt, run, reasons, codes } = setUp({
      queues: { a: {}, b: {} },
      preemption: true,
      agents: { n1: "cpus:4" },
    });
    run("hog", "cpus:1", 4, { queue: "a" });
    run("needy", "cpus:2", 1, { queue: "b" });
    expect(codes("needy")).toEqual(["NOT_ENOUGH_FREE"]);
    const [first, second] = scheduleAt(15).preempted;
    scheduler.release(first.id);
    expect(reasons("needy")).toContain(
      'WAITING_FOR_RELEASE: 1 agent has room for ask "default" once what was preempted there is released',
    );
    scheduler.release(second.id);
    expect(reasons("needy")).toEqual([]);
  });

  it("names agents that preemption is clearing", () => {
    const { scheduler, run, reasons } = setUp({ queues: { a: {}, b: {} }, preemption: true, agents: { n1: "cpus:4" } });
    run("hog", "cpus:1", 3, { queue: "a" });
    run("needy", "cpus:2", 1, { queue: "b" });
    scheduler.ask("hog", [{ resources: "cpus:1" }]);
    expect(reasons("hog")).toEqual([
      'PROMISED_TO_OTHERS: 1 agent has room for ask "default", which preemption is clearing for a queue within its guarantee',
    ]);
  });
});

it("agents that are too small are no sign of never fitting while another is large enough", () => {
  const { run, codes } = setUp({ agents: { n1: "cpus:16", n2: "cpus:16", n3: "cpus:16;gpus:1" } });
  run("app", "gpus:1", 2);
  expect(codes("app")).toEqual(["AGENT_TOO_SMALL", "NOT_ENOUGH_FREE"]);
});
