import { createScheduler, createSchedulerSync } from "fairlot";
import { expect, test } from "vitest";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { memoryOf } from "../support/memory.js";
import { openSchedulerSync } from "../../dist/engine/scheduler/create.js";

const OPTIONS = { backfill: true, preemption: { graceSeconds: 0, intervalSeconds: 0 }, clock: () => 0 };

/** A short life of an agent, a queue and two applications, in which every name is new. Returns each call's outcome. */
function comeAndGo(scheduler, n) {
  const [agentId, partition, rack, queue] = [`agent-${n}`, `partition-${n}`, `rack-${n}`, `queue-${n}`];
  const ask = {
    ...{ id: `ask-${n}`, resources: `cpus:1;chip-${n}:1`, partition, estimateSeconds: n },
    ...{
      prefer: { agents: { [agentId]: 2 }, racks: { [rack]: 2 } },
      constraints: [[{ attribute: "rack", equals: rack }]],
    },
  };
  const resources = `cpus:2;gpus:1;chip-${n}:2;slots:{a-${n}}`;
  return [
    scheduler.configure({ queues: { lasting: {}, [queue]: { userWeights: { [`user-${n}`]: 2 } } } }),
    scheduler.addAgent({ id: agentId, resources, partition, attributes: { rack } }),
    scheduler.submit({ id: `hog-${n}`, queue: "lasting", user: `hog-${n}`, asks: [{ ...ask, count: 3 }] }),
    scheduler.heartbeat(agentId),
    scheduler.submit({ id: `needy-${n}`, queue, user: `user-${n}`, asks: [{ ...ask, gang: true, gpuShare: 0.5 }] }),
    scheduler.schedule(),
    scheduler.finish(`needy-${n}`),
    scheduler.removeAgent(agentId),
    scheduler.finish(`hog-${n}`),
  ];
}

test.each(["spread", "least-fragmentation"])(
  "with %s, memory follows the live state, however many names have been",
  (placement) => {
    const channel = new DirectChannel();
    const scheduler = openSchedulerSync(channel, { ...OPTIONS, placement });
    // The least of several, since names are given back only now and then.
    const liveBytesIn = (from, to) => {
      let least = Infinity;
      for (let n = from; n <= to; n++) {
        expect(comeAndGo(scheduler, n)[5].preempted).toHaveLength(1);
        if (n > to - 1000 && n % 25 === 0) least = Math.min(least, memoryOf(channel).liveBytes);
      }
      return least;
    };
    const early = liveBytesIn(1, 3500);
    expect(liveBytesIn(3501, 7000)).toBeLessThan(early + 100_000);
  },
);

test.each([
  ["in the calling thread", createSchedulerSync],
  ["on a worker, with calls under way", createScheduler],
])("containers keep their names %s while those are given back and reused", async (_, create) => {
  const scheduler = await create(OPTIONS);
  const decisions = [];
  for (let n = 1; n <= 1500; n++) {
    decisions.push(comeAndGo(scheduler, n)[5]);
    if (n % 70 === 0) await decisions.at(-35);
  }
  const preempted = (await Promise.all(decisions)).flatMap((each) => each.preempted);
  await scheduler.close();
  expect(preempted.map((c) => `${c.applicationId} ${c.askId} ${c.agentId} ${c.resources}`)).toEqual(
    decisions.map((_, index) => "hog-N ask-N agent-N chip-N:1;cpus:1".replaceAll("N", index + 1)),
  );
});

test("a container keeps its resources and GPUs through a collection, after its ask has changed", () => {
  const channel = new DirectChannel();
  const scheduler = openSchedulerSync(channel, OPTIONS);
  scheduler.addAgent({ id: "big", resources: "cpus:8;gpus:4;chip:3" });
  scheduler.submit({ id: "app", asks: [{ resources: "cpus:3;gpus:2;chip:1", count: 2 }] });
  const { placed } = scheduler.schedule();
  scheduler.ask("app", [{ resources: "cpus:9" }]);
  memoryOf(channel);
  // These take over any memory that the collection gave up.
  for (let n = 1; n <= 500; n++) scheduler.submit({ id: `other-${n}`, asks: [{ resources: `cpus:9;other:${n}` }] });
  expect(placed.map(({ gpuIndices }) => gpuIndices.join())).toEqual(["0,1", "2,3"]);
  expect(JSON.stringify(scheduler.containers())).toBe(JSON.stringify(placed));
});
