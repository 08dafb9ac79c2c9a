import { describe, expect, it } from "vitest";
import { alike, ownersOf, setUp } from "../support/scheduler-examples.js";

describe("explain", () => {
  it("is empty for an application that will be placed, or wants nothing", () => {
    const { submit, served, codes } = setUp({ agents: { small: "cpus:1", large: "cpus:4" } });
    submit("app", "cpus:2", 2);
    expect([codes("app"), served(), codes("app")]).toEqual([[], "app app", []]);
  });

  it("counts the agents that each reason rules out, the most first", () => {
    const { scheduler, run } = setUp({ agents: { ...alike(2, "cpus:4"), tiny: "cpus:1" } });
    run("app", "cpus:3", 3);
    const figures = { resource: "cpus", wanted: 3, available: 1 };
    expect(scheduler.explain("app")).toEqual([
      {
        code: "NOT_ENOUGH_FREE",
        askId: "default",
        agents: 2,
        ...figures,
        message: 'ask "default" needs cpus:3, and 2 agents have at most cpus:1 free for it',
      },
      {
        code: "AGENT_TOO_SMALL",
        askId: "default",
        agents: 1,
        ...figures,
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
      `NEVER_FITS_CLUSTER: ${never}: it is a gang of 3, and the agents have room for 2 when they are empty`,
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
      'HOLDING: what ask "default" needs of the limits in queue "root.p.a" is being held for it, for 3600 s more at most',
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
    expect(reasons("gang")).toEqual([
      'HOLDING: 1 agent is being held for ask "default" as containers end there, for 3600 s more at most',
      'GANG_INCOMPLETE: ask "default" is a gang of 3, and there is room for 2 now',
    ]);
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
    const { scheduler, scheduleAt, run, reasons } = setUp({
      queues: { a: {}, b: {} },
      preemption: true,
      agents: { n1: "cpus:4" },
    });
    run("hog", "cpus:1", 4, { queue: "a" });
    run("needy", "cpus:2", 1, { queue: "b" });
    scheduleAt(5);
    expect(reasons("needy")).toEqual([
      'WAITING_FOR_PREEMPTION: 1 agent is being cleared for ask "default", with 2 marked for preemption in 10 s',
    ]);
    const [first, second] = scheduleAt(15).preempted;
    scheduler.release(first.id);
    expect(reasons("needy")).toEqual([
      'WAITING_FOR_RELEASE: 1 agent has room for ask "default" once what was preempted there is released',
    ]);
    scheduler.release(second.id);
    expect(reasons("needy")).toEqual([]);
  });

  it("names agents that preemption is clearing", () => {
    const { scheduler, run, reasons } = setUp({ queues: { a: {}, b: {} }, preemption: true, agents: { n1: "cpus:4" } });
    run("hog", "cpus:1", 3, { queue: "a" });
    run("needy", "cpus:2", 1, { queue: "b" });
    scheduler.ask("hog", [{ resources: "cpus:1" }]);
    expect(reasons("hog")).toEqual([
      'PROMISED_TO_OTHERS: 1 agent has room for ask "default", which preemption is clearing for application "needy"',
    ]);
  });
});

it("agents that are too small are no sign of never fitting while another is large enough", () => {
  const { run, codes } = setUp({ agents: { n1: "cpus:16", n2: "cpus:16", n3: "cpus:16;gpus:1" } });
  run("app", "gpus:1", 2);
  expect(codes("app")).toEqual(["AGENT_TOO_SMALL", "NOT_ENOUGH_FREE"]);
});

describe("explain, of a hold,", () => {
  /** The gang needs all of n1, of which half is taken from 0 s on. A later ask has it held at 100 s. */
  function behindRunning(options, running) {
    const example = setUp({ agents: { n1: "cpus:4" }, ...options });
    example.run("running", "cpus:2", 1, running);
    example.run("gang", "cpus:2", 2, { gang: true });
    example.submit("later", "cpus:1");
    example.scheduleAt(100);
    return example;
  }
  const incomplete = 'GANG_INCOMPLETE: ask "default" is a gang of 2, and there is room for 1 now';

  it("counts down to its lifting", () => {
    const { scheduleAt, reasons } = behindRunning({ holdLimitSeconds: 600 });
    scheduleAt(250);
    expect(reasons("gang")).toEqual([
      'HOLDING: 1 agent is being held for ask "default" as containers end there, for 450 s more at most',
      incomplete,
    ]);
  });

  it("gives the start that the estimates promise", () => {
    expect(behindRunning({ backfill: true }, { estimateSeconds: 500 }).reasons("gang")).toEqual([
      'HOLDING: 1 agent is held for ask "default", which by the estimates starts in 400 s',
      incomplete,
    ]);
  });

  it("says why there is none after it was lifted", () => {
    const { scheduler, scheduleAt, reasons } = behindRunning({ holdLimitSeconds: 600 });
    expect(ownersOf(scheduleAt(700).placed)).toBe("later");
    scheduler.finish("later");
    expect(reasons("gang")).toEqual([
      incomplete,
      'BEHIND_LONG_RUNNING: ask "default" needs the room of containers that have run for 600 s or more; nothing is held for it until they end',
    ]);
  });
});

describe("explain, of asks that start together,", () => {
  const master = { id: "boss", resources: "cpus:1", master: true };
  const gangs = (count) => [
    { id: "large", resources: "cpus:3", gang: true },
    { id: "small", resources: "cpus:1", count, gang: true },
  ];

  function reasonsOf(asks, takenCpus) {
    const { scheduler, run, served, reasons } = setUp({ agents: { n1: "cpus:6" } });
    run("running", "cpus:1", takenCpus);
    scheduler.submit({ id: "app", asks });
    expect(served()).toBe("");
    return reasons("app");
  }

  it("names the work that a master waits for", () => {
    expect(reasonsOf([master, { id: "work", resources: "cpus:4" }], 3)).toEqual([
      'STARTS_TOGETHER: ask "boss" starts together with ask "work", which waits',
      'NOT_ENOUGH_FREE: ask "work" needs cpus:4, and 1 agent has at most cpus:3 free for it',
      `WAITING_FOR_MASTER: ask "work" waits until the application's master is placed`,
    ]);
  });

  it("names the gang that fits alone, but not beside the other", () => {
    expect(reasonsOf(gangs(3), 1)).toEqual([
      'STARTS_TOGETHER: ask "large" starts together with ask "small", which waits',
      'GANG_INCOMPLETE: beside the asks that it starts with, there is room now for 2 of the 3 that ask "small" wants',
    ]);
  });

  it("says when they can never fit side by side", () => {
    expect(reasonsOf(gangs(4), 0)).toEqual([
      'STARTS_TOGETHER: ask "large" starts together with ask "small", which waits',
      'NEVER_FITS_CLUSTER: ask "small" can never fit: beside the asks that it starts with, the empty agents have room for 3 of its 4',
    ]);
  });
});

describe("explain, of a master,", () => {
  const master = { id: "boss", resources: "cpus:2", master: true };

  it("names the half that masters without work may hold", () => {
    const { scheduler, served, reasons } = setUp({ agents: { n1: "cpus:8" } });
    for (const id of ["one", "two", "three"]) scheduler.submit({ id, asks: [master] });
    expect(served()).toBe("one two");
    expect(reasons("three")).toEqual([
      'MASTER_LIMIT: ask "boss" needs cpus:2, but masters that started without work hold cpus:4 of the cpus:4 that they may; it waits for one to finish, or for an ask of its own work',
    ]);
  });

  it("says that it would leave no room for later work", () => {
    const { scheduler, served, reasons } = setUp({ agents: { n1: "cpus:8" } });
    const asks = [master, { id: "first", resources: "cpus:1" }, { id: "second", resources: "cpus:6", order: 1 }];
    for (const id of ["one", "two"]) scheduler.submit({ id, asks });
    expect(served()).toBe("one one");
    expect(reasons("two")).toContain(
      'MASTERS_IN_THE_WAY: with ask "boss", masters would leave too little room for work that has yet to start',
    );
  });
});
