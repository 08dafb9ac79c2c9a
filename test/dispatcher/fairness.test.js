import { describe, expect, test } from "vitest";
import { CPU, settle, setUp, watch } from "./support.js";

function countsOf(names) {
  const counts = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** Sends each tenant's requests before any of the next one's, and returns whose started, in order. */
async function flood(dispatcher, requests, each, work = () => {}) {
  const started = [];
  const runs = Object.entries(requests).flatMap(([name, request]) =>
    Array.from({ length: each }, () => dispatcher.run({ ...CPU, ...request }, () => (started.push(name), work(name)))),
  );
  await Promise.all(runs);
  return started;
}

function expectAbout(counts, expected, margin) {
  const far = Object.keys(expected).filter((name) => !(Math.abs(counts[name] - expected[name]) <= margin));
  expect(far.map((name) => `${name} has ${counts[name]} for ${expected[name]}`)).toEqual([]);
}

describe.each([1, 2, 3, 8, 50])("with room for %i at once", (cpus) => {
  test("queues get their weights' shares", async () => {
    const { dispatcher } = await setUp(`cpus:${cpus}`, { queues: { a: {}, b: { weight: 2 }, c: { weight: 7 } } });
    const started = await flood(dispatcher, { a: { queue: "a" }, b: { queue: "b" }, c: { queue: "c" } }, 1000);
    expectAbout(countsOf(started.slice(0, 1000)), { a: 100, b: 200, c: 700 }, 3);
  });

  test("so do the levels of a tree, and the users of a fair leaf", async () => {
    const shared = { order: "fair", userWeights: { ada: 2 } };
    const queues = { paid: { weight: 3, queues: { own: {}, shared } }, free: {} };
    const { dispatcher } = await setUp(`cpus:${cpus}`, { queues });
    const [ada, bob] = ["ada", "bob"].map((user) => ({ queue: "shared", user }));
    const started = await flood(dispatcher, { free: { queue: "free" }, own: { queue: "own" }, bob, ada }, 800);
    expectAbout(countsOf(started.slice(0, 800)), { free: 200, own: 300, ada: 200, bob: 100 }, 5);
  });

  test.each([
    ["queue", { queues: { a: {}, b: {} } }],
    ["user", {}],
    ["user", { queues: { default: { order: "fair" } } }],
  ])("a flood neither starves another %s, nor pays later for having been alone: %j", async (field, options) => {
    const { dispatcher } = await setUp(`cpus:${cpus}`, options);
    const started = [];
    let late;
    const send = (name, count) =>
      Array.from({ length: count }, () => dispatcher.run({ ...CPU, [field]: name }, () => note(name)));
    function note(name) {
      if (started.push(name) === 1000) late = send("b", 300);
    }
    await Promise.all(send("a", 2000));
    await Promise.all(late);
    expectAbout(countsOf(started.slice(1000, 1400)), { a: 200, b: 200 }, cpus + 1);
  });
});

test.each([8, 64])("1,000 tenants get their weights' shares of %i cpus", async (cpus) => {
  const names = Array.from({ length: 1000 }, (_, index) => `t${index}`);
  const byName = (valueOf) => Object.fromEntries(names.map((name, index) => [name, valueOf(index % 2 ? 3 : 1, name)]));
  const { dispatcher } = await setUp(`cpus:${cpus}`, { queues: byName((weight) => ({ weight })) });
  const started = await flood(
    dispatcher,
    byName((_, queue) => ({ queue })),
    20,
  );
  expectAbout(
    countsOf(started.slice(0, 10_000)),
    byName((weight) => 5 * weight),
    1,
  );
});

test("the leaves of templates share as stated ones do, and are dropped when idle", async () => {
  const queues = { paid: { weight: 4, template: {} }, free: { template: {} } };
  const { dispatcher, scheduler } = await setUp("cpus:2", { queues });
  const [a, b, c] = [
    ["paid", "a.com"],
    ["paid", "b.com"],
    ["free", "a.com"],
  ].map((queue) => ({ queue }));
  const started = await flood(dispatcher, { c, b, a }, 500);
  expectAbout(countsOf(started.slice(0, 500)), { a: 200, b: 200, c: 100 }, 3);
  expect((await scheduler.queueTree()).children.map(({ children }) => children)).toEqual([[], []]);
});

test("a larger request counts for more", async () => {
  const { dispatcher } = await setUp("cpus:8", { queues: { small: {}, large: {} } });
  const started = await flood(
    dispatcher,
    { small: { queue: "small" }, large: { queue: "large", resources: "cpus:4" } },
    400,
  );
  expectAbout(countsOf(started.slice(0, 400)), { small: 320, large: 80 }, 4);
});

test.each([1, 4])("tenants whose work differs in length share the time of %i cpus", async (cpus) => {
  const { dispatcher, clock } = await setUp(`cpus:${cpus}`, { queues: { quick: {}, slow: {} } });
  const lengths = { quick: 100, slow: 700 };
  const heldMs = { quick: 0, slow: 0 };
  let running = [];
  for (const [queue, ms] of Object.entries(lengths)) {
    const start = (lease) => running.push({ queue, lease, endsAt: clock.nowMs + ms });
    for (let i = 0; i < 2000; i++) dispatcher.acquire({ ...CPU, queue }).then(start, () => {});
  }
  while (clock.nowMs < 70_000) {
    await settle();
    clock.nowMs += 100;
    for (const { queue } of running) heldMs[queue] += 100;
    for (const { lease, endsAt } of running) if (endsAt <= clock.nowMs) lease.release();
    running = running.filter(({ endsAt }) => endsAt > clock.nowMs);
  }
  expectAbout(heldMs, { quick: 35_000 * cpus, slow: 35_000 * cpus }, 2000 * cpus);
});

test("equal requests start in order of arrival, however they are written", async () => {
  const { dispatcher } = await setUp("cpus:2;mem:1024");
  const spellings = ["cpus:1;mem:1", { mem: 1, cpus: 1 }, "mem:1;cpus:1.0"];
  const started = [];
  const sent = Array.from({ length: 30 }, (_, index) => index);
  await Promise.all(
    sent.map((n) => dispatcher.run({ resources: spellings[((n * n) % 7) % 3] }, () => started.push(n))),
  );
  expect(started).toEqual(sent);
});

test("a higher priority goes first", async () => {
  const { dispatcher } = await setUp("cpus:1");
  const started = await flood(dispatcher, { low: { priority: -1 }, usual: {}, high: { user: "ada", priority: 5 } }, 2);
  expect(started).toEqual(["high", "high", "usual", "usual", "low", "low"]);
});

test("room is kept for a large request that small ones have overtaken for a second", async () => {
  const { dispatcher, clock } = await setUp("cpus:4", { queues: { small: {}, large: {} } });
  const small = Array.from({ length: 100 }, () => watch(dispatcher.acquire({ ...CPU, queue: "small" })));
  await settle();
  const large = watch(dispatcher.acquire({ queue: "large", resources: "cpus:4" }));
  for (let i = 0; i < 20 && large.state === "waiting"; i++) {
    clock.nowMs += 100;
    small[i].value.release();
    await settle();
  }
  expect(large.state).toBe("granted");
});
