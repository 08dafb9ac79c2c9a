// Fairness among tenants that come and go.
import { describe, expect, test } from "vitest";
import { CPU, expectNothingHeld, settle, setUp } from "./support.js";

const TEMPLATE = { queues: { tenants: { template: {} } } };
const inLeaf = (name) => ({ ...CPU, queue: ["tenants", name] });

const countOf = (name, started) => started.filter((each) => each === name).length;
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

describe.each([
  ["leaves of a template", TEMPLATE, inLeaf],
  ["users of a fair leaf", { queues: { default: { order: "fair" } } }, (user) => ({ ...CPU, user })],
])("the %s", (_, options, requestOf) => {
  test("shed no turns by being idle for an instant", async () => {
    const { dispatcher, scheduler, clock } = await setUp("cpus:1", options);
    const heldMs = { steady: 0, fitful: 0 };
    let running;
    const send = (name, ms) =>
      dispatcher.acquire(requestOf(name)).then(
        (lease) => (running = { name, ms, lease }),
        () => {},
      );
    for (let i = 0; i < 500; i++) void send("steady", 100);
    void send("fitful", 500);
    while (clock.nowMs < 40_000) {
      await settle();
      const { name, ms, lease } = running;
      clock.nowMs += ms;
      heldMs[name] += ms;
      lease.release();
      // Any such call ends the applications of idle flows.
      await scheduler.metrics();
      if (name === "fitful") void send(name, ms);
    }
    expect(Math.abs(heldMs.fitful - heldMs.steady)).toBeLessThan(3000);
  });

  test.each([1, 8])("keep their share of %i cpus in an endless stream of new ones", async (cpus) => {
    const { dispatcher } = await setUp(`cpus:${cpus}`, options);
    const started = [];
    const send = (name) => dispatcher.run(requestOf(name), () => void started.push(name));
    const lanes = 2 * cpus;
    let made = 0;
    const stream = times(lanes, async () => {
      while (made < 2000) await send(`new-${made++}`);
    });
    await Promise.all([stream, times(2000, () => send("old"))]);
    const share = countOf("old", started.slice(1000, 2000)) / 1000;
    expect(share * (lanes + 1)).toBeGreaterThan(0.6);
    expect(share * (lanes + 1)).toBeLessThan(1.6);
  });

  test("keep their turns while thousands of others come and are forgotten", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1", options);
    const started = [];
    const work = async (name) => started.push(name) % 500 === 0 && (await scheduler.agents());
    const send = (name) => dispatcher.run(requestOf(name), () => work(name));
    let made = 0;
    const stream = times(9, async () => {
      while (made < 9000) await send(`new-${made++}`);
    });
    await Promise.all([stream, times(1500, () => send("old"))]);
    expect(countOf("old", started.slice(8000, 10_000))).toBeGreaterThan(120);
    await expectNothingHeld(dispatcher);
    expect((await scheduler.queueTree()).children).toMatchObject([{ children: [], users: [] }]);
  });

  test("do not show, also after a restore, when only their turns remain", async () => {
    const { dispatcher, scheduler } = await setUp("cpus:1", options);
    await times(5, (index) => dispatcher.run(requestOf(`t${index}`), () => {}));
    const restored = await setUp("cpus:1", { restore: await scheduler.snapshot() });
    expect(await restored.scheduler.queueTree()).toEqual(await scheduler.queueTree());
    await expect(restored.dispatcher.run(requestOf("t0"), () => "ran")).resolves.toBe("ran");
  });

  test("start at once when they are new, and only one other floods", async () => {
    const { dispatcher } = await setUp("cpus:1", options);
    const waits = [];
    let starts = 0;
    const visit = (at) => dispatcher.run(requestOf(`new-${at}`), () => void waits.push(starts - at));
    await times(210, () => dispatcher.run(requestOf("old"), () => void (++starts % 20 === 0 && visit(starts))));
    expect(waits).toHaveLength(10);
    expect(Math.max(...waits)).toBeLessThanOrEqual(1);
  });
});

test.each([0, 1, 2])("turns from a crowd count for no more once it has gone: after %i", async (extra) => {
  const { dispatcher, scheduler } = await setUp("cpus:1", TEMPLATE);
  const started = [];
  const work = async (name) => started.push(name) === 1005 + extra && (await scheduler.metrics());
  const send = (name) => dispatcher.run(inLeaf(name), () => work(name));
  await Promise.all([times(200, () => send("a")), times(200, () => send("b")), times(1000, (n) => send(`crowd-${n}`))]);
  expect(Math.abs(countOf("a", started.slice(1010, 1110)) - 50)).toBeLessThanOrEqual(3);
});
