// Each limit of docs/limits.md: input at the limit is taken, and one step more is refused and changes nothing.
import { Resources, createAllocatorSync, createSchedulerSync } from "fairlot";
import { describe, expect, test } from "vitest";
import { sealSnapshot } from "../dist/engine/common/snapshot-format.js";
import * as json from "./support/resource-json.js";
import { contentOf } from "./support/scheduler-scripts/state.js";

const NAME = 10_000;
const AMOUNT = 9_007_199_254_740;
const INT = 2 ** 31 - 1;

const word = (length) => "x".repeat(length);
const times = (count, item) => new Array(count).fill(item);
const nested = (depth) => (depth === 0 ? {} : { queues: { q: nested(depth - 1) } });

/** `count` constraints, in groups of 100. */
function constraintsOf(count) {
  const group = (length) => times(length, { attribute: "rack", equals: "a" });
  return [group(count % 100), ...times(Math.floor(count / 100), group(100))];
}

/** A pattern has two steps besides its characters. */
function patternsOf(steps) {
  const literal = (length) => ({ attribute: "rack", matches: `x{${length - 2}}` });
  return [[...times(Math.floor(steps / 1000) - 1, literal(1000)), literal(1000 + (steps % 1000))]];
}

const agent = (fields) => (engine) => engine.addAgent({ id: "new", resources: "cpus:1", ...fields });
const having = (resources) => agent({ resources });
const framework = (fields) => (engine) => engine.addFramework({ id: "new", roles: ["r"], ...fields });
const application = (fields) => (engine) => engine.submit({ id: "new", ...fields });
const ask = (fields) => application({ asks: [{ resources: "cpus:1", ...fields }] });
const options = (fields) => (engine) => engine.configure(fields);
const queue = (fields) => options({ queues: { q: fields } });
const container = (fields) => (engine) =>
  engine.adopt({ applicationId: "old", agentId: "old", resources: "cpus:1", ...fields });

const BOTH = [
  ["a scalar", AMOUNT, (n) => having({ disk: n })],
  ["an agent's id", NAME, (n) => agent({ id: word(n) })],
  ["a resource's name", NAME, (n) => having(`${word(n)}:1`)],
  ["a set's item", NAME, (n) => having(`slots:{${word(n)}}`)],
  ["a reservation's role", NAME, (n) => having(`cpus(${word(n)}):1`)],
  ["an attribute's name", NAME, (n) => agent({ attributes: { [word(n)]: "" } })],
  ["an attribute's value", NAME, (n) => agent({ attributes: { rack: word(n) } })],
  ["a text of resources", 2 ** 24, (n) => having("cpus:1".padEnd(n))],
  ["a value in an object of resources", 2 ** 24, (n) => having({ cpus: "1".padEnd(n) })],
];

const ALLOCATOR = [
  ["a framework's id", NAME, (n) => framework({ id: word(n) })],
  ["a task's id", NAME, (n) => (engine) => engine.release(word(n))],
  ["a role", NAME, (n) => framework({ roles: [word(n)] })],
  ["the depth of a role", 256, (n) => framework({ roles: [times(n, "r").join("/")] })],
  ["an operand", NAME, (n) => framework({ constraints: { r: [[{ attribute: "rack", equals: word(n) }]] } })],
  ["the tests of constraints", 100_000, (n) => framework({ constraints: { r: constraintsOf(n) } })],
  ["the steps of patterns", 100_000, (n) => framework({ constraints: { r: patternsOf(n) } })],
];

const SCHEDULER = [
  ["an application's id", NAME, (n) => application({ id: word(n) })],
  ["a user", NAME, (n) => application({ user: word(n) })],
  ["an ask's id", NAME, (n) => ask({ id: word(n) })],
  ["a preferred rack", NAME, (n) => ask({ prefer: { racks: { [word(n)]: 1 } } })],
  ["a partition", NAME, (n) => agent({ partition: word(n) })],
  ["a queue's path", NAME, (n) => options({ queues: { default: {}, [word(n - "root.".length)]: {} } })],
  ["the depth of a queue", 256, (n) => options({ queues: { default: {}, q: nested(n - 1) } })],
  ["an agent's GPUs", 4096, (n) => having({ gpus: n })],
];

/** Such a number is of the wrong kind for its field, and the message gives the field's range. */
const SCHEDULER_RANGES = [
  ["count", INT, (n) => ask({ count: n })],
  ["order", INT, (n) => ask({ order: n })],
  ["an application's priority", INT, (n) => application({ priority: n })],
  ["a queue's priority", 2 ** 24 - 1, (n) => options({ queues: { default: { priority: n } } })],
  ["a weight", 1e9, (n) => options({ queues: { default: { weight: n } } })],
  ["a time of preemption", 1e9, (n) => options({ preemption: { graceSeconds: n } })],
  ["an adopted container's id", 2 ** 52, (n) => container({ id: n })],
];

function newAllocator() {
  const allocator = createAllocatorSync({ clock: () => 0 });
  allocator.addAgent({ id: "old", resources: "cpus:4;mem:4096" });
  return allocator;
}

function newScheduler() {
  const scheduler = createSchedulerSync({ clock: () => 0 });
  scheduler.addAgent({ id: "old", resources: "cpus:4;mem:4096" });
  scheduler.submit({ id: "old" });
  return scheduler;
}

function expectRefused(engine, call, code, limit) {
  const before = engine.snapshot();
  const message = expect.stringContaining(String(limit));
  expect(() => call(engine)).toThrow(expect.objectContaining({ name: "FairlotError", code, message }));
  expect(engine.snapshot()).toEqual(before);
}

describe.each([
  ["an allocator", "LIMIT_EXCEEDED", newAllocator, createAllocatorSync, [...BOTH, ...ALLOCATOR]],
  ["a scheduler", "LIMIT_EXCEEDED", newScheduler, createSchedulerSync, [...BOTH, ...SCHEDULER]],
  ["a scheduler", "INVALID_ARGUMENT", newScheduler, createSchedulerSync, SCHEDULER_RANGES],
])("%s says %s beyond", (_, code, make, create, limits) => {
  test.each(limits)("%s of %d", (_, limit, callWith) => {
    const engine = make();
    expectRefused(engine, callWith(limit + 1), code, limit);
    callWith(limit)(engine);
    const restore = engine.snapshot();
    expect(create({ restore, replay: true, clock: () => 0 }).snapshot()).toEqual(restore);
  });
});

test("containers that come after the largest adopted id survive a snapshot", () => {
  const scheduler = newScheduler();
  container({ id: 2 ** 52 })(scheduler);
  ask({})(scheduler);
  scheduler.schedule();
  const restored = createSchedulerSync({ restore: scheduler.snapshot() });
  expect(restored.containers().map(({ id }) => id)).toEqual([2 ** 52, 2 ** 52 + 1]);
});

describe("an engine also refuses", () => {
  test("a sum over agents beyond the largest amount", () => {
    for (const engine of [newAllocator(), newScheduler()]) {
      expectRefused(engine, having({ mem: AMOUNT - 4095 }), "LIMIT_EXCEEDED", AMOUNT);
      having({ mem: AMOUNT - 4096 })(engine);
    }
  });

  test("a range's bound that a number cannot hold exactly", () => {
    expectRefused(newAllocator(), having(`ports:[1-${2 ** 53}]`), "INVALID_RESOURCES", 2 ** 53 - 1);
    expect(Resources.parse(`ports:[${2 ** 53 - 1}]`).get("ports")).toBe(1);
  });

  test("a resource with too much to say about its reservations", () => {
    const reservedBy = (length) => [
      json.reserved(json.scalar("cpus", 1), json.dynamicTo("r", { principal: word(length) })),
    ];
    const allocator = newAllocator();
    expectRefused(allocator, having(reservedBy(100_000)), "LIMIT_EXCEEDED", 100_000);
    having(reservedBy(99_000))(allocator);
  });

  test("a snapshot whose counter leaves no room for more ids", () => {
    const content = contentOf(newAllocator().snapshot());
    for (const name of Object.keys(content.counters)) {
      const restore = sealSnapshot({ ...content, counters: { ...content.counters, [name]: 2 ** 53 - 1 } });
      const refusal = { code: "INVALID_SNAPSHOT", message: expect.stringContaining(name) };
      expect(() => createAllocatorSync({ restore })).toThrow(expect.objectContaining(refusal));
    }
  });

  test("a list that is too long, before it looks at any item", () => {
    expectRefused(newAllocator(), framework({ roles: new Array(10_000_001) }), "LIMIT_EXCEEDED", 10_000_000);
  });

  test("a tree of 2⁴⁰ queues, without walking it", () => {
    let tree = {};
    for (let depth = 0; depth < 40; depth++) tree = { queues: { a: tree, b: tree } };
    expectRefused(newScheduler(), options(tree), "LIMIT_EXCEEDED", 100_000);
  });

  test("a queue that contains itself", () => {
    const loop = { queues: {} };
    loop.queues.again = loop;
    expectRefused(newScheduler(), queue(loop), "LIMIT_EXCEEDED", 256);
  });

  // A parser that backtracks would not end on these.
  test.each([
    ["a range", having(`ports:[1${" ".repeat(1e6)}x]`)],
    ["a size", having(`mem:${"1".repeat(1e6)}${" ".repeat(1e6)}!`)],
    ["a role in brackets", having(`${word(1e6)}(((:1`)],
    ["nested JSON", having("[".repeat(1e6) + "]".repeat(1e6))],
    ["a portion", queue({ capacity: `${" ".repeat(1e6)}${"1".repeat(1e6)}!` })],
  ])("a million characters that are almost %s, with a short message", (_, call) => {
    const message = expect.stringMatching(/^.{20,500}$/);
    expect(() => call(newScheduler())).toThrow(expect.objectContaining({ code: "INVALID_RESOURCES", message }));
  });
});
