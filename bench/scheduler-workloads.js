// Each workload sets a cluster up through the public API, and returns the part to time, which returns what it did.
import { hadoopOptions } from "fairlot";
import { Dice } from "../test/support/random/dice.js";
import { placeAll } from "./place-all.js";

const range = (count) => [...Array(Math.max(1, Math.round(count))).keys()];

/** YARN-6775: one user is at their limit, and each of their many applications asks for one container. */
export const userAtLimit = {
  options: () =>
    hadoopOptions({
      "yarn.scheduler.capacity.maximum-applications": 1_000_000,
      "yarn.scheduler.capacity.root.queues": "a,b",
      "yarn.scheduler.capacity.root.a.capacity": 10,
      "yarn.scheduler.capacity.root.b.capacity": 90,
    }),

  setUp(scheduler, applications, heartbeats) {
    const agents = ["n0", "n1"];
    const asks = [{ resources: { cpus: 1, mem: 1024 } }];
    const beat = (count) => {
      let placed = 0;
      for (let i = 0; i < count; i++) placed += scheduler.heartbeat(agents[i % 2]).placed.length;
      return placed;
    };
    for (const id of agents) scheduler.addAgent({ id, resources: { cpus: 64, mem: 65536 } });
    for (const i of range(applications)) scheduler.submit({ id: `app-${i}`, queue: "a", user: "u", asks });
    while (beat(agents.length) > 0);
    return () => beat(heartbeats);
  },
};

const CHURN_ROUNDS = 10;
/** Of the applications that have containers, this part finishes in a round, and as many new ones come. */
const CHURN_FRACTION = 0.05;

function queuesOf(leaves) {
  const teams = (count) =>
    Object.fromEntries(
      range(count).map((i) => [
        `team${i}`,
        { weight: 1 + (i % 4), ...[{ minimumUserPercent: 25 }, { order: "fair" }, { maximum: 60 }][i % 5] },
      ]),
    );
  return Object.fromEntries(range(10).map((i) => [`org${i}`, { weight: 1 + (i % 3), queues: teams(leaves / 10) }]));
}

function agentOf(i, dice) {
  const cpus = dice.pick([16, 24, 32, 48, 64, 96]);
  const mem = cpus * dice.pick([2048, 4096, 8192]) - dice.between(0, 1023);
  return { id: `agent-${i}`, resources: { cpus, mem, gpus: i % 10 === 0 ? 8 : 0 } };
}

function applicationOf(i, leaves, dice) {
  const cpus = dice.pick([0.5, 1, 1, 2, 2, 4, 8]);
  const resources = { cpus, mem: cpus * dice.pick([1024, 2048, 4096, 8192]), gpus: dice.chance(0.02) ? 1 : 0 };
  const queue = `org${dice.between(0, 9)}.team${dice.between(0, leaves / 10 - 1)}`;
  const ask = { resources, count: dice.pick([1, 1, 2, 4, 8, 16, 40]), gang: dice.chance(0.02) };
  return { id: `app-${i}`, queue, user: `user-${dice.between(0, 5)}`, asks: [ask] };
}

const leavesAt = (size) => 10 * Math.max(1, Math.round(20 * size));

/** At size 1: 20,000 uneven agents, 200 leaf queues, and 47,000 applications that want more than there is. */
export const busyCluster = {
  options: (size, placement) => ({ queues: queuesOf(leavesAt(size)), placement }),

  async setUp(scheduler, size) {
    const dice = new Dice(1);
    const count = Math.round(47_000 * size);
    const newcomers = Math.ceil(count * CHURN_FRACTION) * CHURN_ROUNDS;
    const applications = range(count + newcomers).map((i) => applicationOf(i, leavesAt(size), dice));
    await Promise.all(range(20_000 * size).map((i) => scheduler.addAgent(agentOf(i, dice))));
    await Promise.all(applications.splice(0, count).map((application) => scheduler.submit(application)));

    return async (untimed) => {
      const running = [];
      const started = new Set();
      const chooseFinished = (placed) => {
        for (const { applicationId } of placed) {
          if (started.size < started.add(applicationId).size) running.push(applicationId);
        }
        return range(Math.floor(running.length * CHURN_FRACTION)).map(() => {
          const index = dice.between(0, running.length - 1);
          [running[index], running[running.length - 1]] = [running.at(-1), running[index]];
          return running.pop();
        });
      };
      let placements = 0;
      for (let round = 0; ; round++) {
        const placed = await placeAll(scheduler);
        placements += placed.length;
        if (round === CHURN_ROUNDS) return placements;
        const calls = [];
        for (const id of untimed(() => chooseFinished(placed))) {
          calls.push(scheduler.finish(id), scheduler.submit(applications.pop()));
        }
        await Promise.all(calls);
      }
    };
  },
};
