import type { Load, Scenario } from "./types.js";

const MACHINES = { count: 8, resources: "cpus:64;mem:512GiB;gpus:8" };

function load(queue: string, user: string, gpus: number, rest: Partial<Load>): Load {
  const resources = `cpus:${4 * gpus};gpus:${gpus}`;
  return { queue, user, resources, containers: 1, gang: false, runMinutes: 30, everyMinutes: 1, ...rest };
}

export const SCENARIOS: readonly [Scenario, ...Scenario[]] = [
  {
    title: "Two teams",
    hint: "Both queues want more than there is, so they share by weight. Change a weight, and watch the shares follow.",
    machines: MACHINES,
    settings: "queues:\n  research:\n    weight: 3\n  prod:\n    weight: 1\n",
    loads: [load("research", "ada", 2, { everyMinutes: 0.5 }), load("prod", "bo", 1, { everyMinutes: 0.5 })],
  },
  {
    title: "Taking room back",
    hint: "Long batch jobs borrow what web leaves idle, and then web has to wait. Set preemption to true.",
    machines: MACHINES,
    settings: "preemption: false\nqueues:\n  batch: {}\n  web: {}\n",
    loads: [
      load("batch", "ada", 2, { containers: 4, runMinutes: 240, everyMinutes: 2 }),
      load("web", "bo", 1, { containers: 24, runMinutes: 20, everyMinutes: 60 }),
    ],
  },
  {
    title: "A gang among small jobs",
    hint: "Room stands idle while it is kept for the next gang. Set backfill to true, so that short jobs may use it.",
    machines: MACHINES,
    settings: "backfill: false\nqueues:\n  training: {}\n  notebooks: {}\n",
    loads: [
      load("notebooks", "bo", 1, { runMinutes: 90, everyMinutes: 3 }),
      load("notebooks", "cy", 1, { runMinutes: 10, everyMinutes: 0.5 }),
      load("training", "ada", 8, { containers: 4, gang: true, runMinutes: 45, everyMinutes: 120 }),
    ],
  },
];
