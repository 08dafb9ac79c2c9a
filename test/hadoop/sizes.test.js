import { expect, test } from "vitest";
import { NESTED, ONE, P, load, messageOf } from "./support.js";

const MIXED = { "legacy-queue-mode.enabled": false };
const DOMINANT = { "resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator" };
const pair = (a, b) => ({ "root.queues": "a,b", "root.a.capacity": a, "root.b.capacity": b });
const family = (a, b, x, y) => ({ ...NESTED, ...pair(a, b), "root.a.x.capacity": x, "root.a.y.capacity": y });

test.each([
  [30, 70.005, {}, [{ capacity: 30 }, { capacity: 70.005 }]],
  [30, 70.05, {}, [{ capacity: { "*": "30%" } }, { capacity: { "*": "70.05%" } }]],
  [100, undefined, {}, [{ capacity: 100 }, { capacity: 0 }]],
  ["3w", "2.0w", {}, [{ weight: 3 }, { weight: 2 }]],
  ["3w", undefined, {}, [{ weight: 3 }, { weight: 0 }]],
  [
    "[memory=4Gi, vcores=4,yarn.io/gpu=2]",
    "[memory=1G,acme.com/fpga=1]",
    {},
    [{ capacity: { mem: 4096, cpus: 4, gpus: 2 } }, { capacity: { mem: 953, "acme.com/fpga": 1 } }],
  ],
  [30, "2w", MIXED, [{ capacity: { "*": "30%" } }, { capacity: { "*": "2w" } }]],
  [30, 20, MIXED, [{ capacity: { "*": "30%" } }, { capacity: { "*": "20%" } }]],
  [
    "[memory=50%,vcores=2w,gpu=1]",
    "1w",
    MIXED,
    [{ capacity: { mem: "50%", cpus: "2w", gpus: 1 } }, { capacity: { "*": "1w" } }],
  ],
])("siblings of %j and %j", (a, b, more, expected) => {
  const queues = Object.values(load({ ...pair(a, b), ...more }).queues);
  expect(queues.map(({ capacity, weight }) => ({ capacity, weight }))).toEqual(expected);
});

test.each([
  [40, 40],
  [-1, 100],
  ["[memory=0,vcores=0]", 100],
  ["[memory=2048,vcores=50%]", { mem: 2048, cpus: "50%" }],
])("a maximum of %j", (written, maximum) => {
  expect(load({ ...ONE, "root.a.maximum-capacity": written }).queues.a.maximum).toEqual(maximum);
});

test("siblings all state each label that one of them has", () => {
  const { a, b } = load({
    ...pair(50, 50),
    "root.a.accessible-node-labels.gpu.capacity": 100,
    "root.a.accessible-node-labels.gpu.maximum-capacity": 80,
    "root.b.accessible-node-labels.ssd.capacity": "2w",
  }).queues;
  const none = { capacity: 0, maximum: 100 };
  expect(a.partitions).toEqual({ "*": none, gpu: { capacity: 100, maximum: 80 }, ssd: { weight: 0, maximum: 100 } });
  expect(b.partitions).toEqual({ "*": none, gpu: none, ssd: { weight: 2, maximum: 100 } });
});

test("root's capacities are ignored, even -1", () => {
  const key = "root.accessible-node-labels.default.";
  const options = load({ ...ONE, "root.capacity": -1, [`${key}capacity`]: -1, [`${key}maximum-capacity`]: -1 });
  expect(options.queues).toEqual(load(ONE).queues);
  expect(options.warnings).toHaveLength(1);
  expect(load({ ...ONE, "root.capacity": 100, [`${key}capacity`]: 100 }).warnings).toEqual([]);
});

test.each([
  ["zero under zero", family(0, 100, 0, 0)],
  ["zero under a weight", family("1w", "1w", 0, 0)],
  ["weights under a percentage", family(50, 50, "1w", "2w")],
  ["an allowed zero sum", { ...family(50, 50, 0, 0), "root.a.allow-zero-capacity-sum": true }],
  ["an allowed zero parent", { ...family(0, 100, 40, 60), "root.a.allow-zero-capacity-sum": true }],
  ["a maximum percentage below the capacity", { ...ONE, "root.a.maximum-capacity": 10 }],
  [
    "too many cores where only memory counts",
    family("[memory=8,vcores=1]", 0, "[memory=4,vcores=1]", "[memory=4,vcores=1]"),
  ],
])("%s loads", (_, properties) => {
  expect(load(properties).warnings).toEqual([]);
});

test.each([
  [pair(30, 70.5), `total 100.5 (${P}root.a.capacity = 30, ${P}root.b.capacity = 70.5)`],
  [pair(0, 0), `${P}root.allow-zero-capacity-sum`],
  [family(50, 50, 0, 0), `${P}root.a.allow-zero-capacity-sum`],
  [family(0, 100, 40, 60), `${P}root.a.capacity is 0`],
  [pair(50, "1w"), `${P}root.a.capacity is a percentage, but ${P}root.b.capacity is a weight`],
  [pair("[memory=50%]", 0), `${P}legacy-queue-mode.enabled`],
  [family("[memory=8]", 0, 40, 60), "make both absolute or neither"],
  [family(50, 50, "[memory=4]", "[memory=4]"), "make both absolute or neither"],
  [family("[memory=8]", 0, "[memory=4]", "[memory=5]"), `${P}root.a.capacity has memory=8, less than the 9`],
  [{ ...family("[memory=8,vcores=1]", 0, "[vcores=1]", "[vcores=1]"), ...DOMINANT }, "vcores=1, less than the 2"],
  [{ ...pair("[memory=8]", 0), "root.a.maximum-capacity": "[memory=4]" }, `the 4 of ${P}root.a.maximum-capacity`],
  [{ ...ONE, "root.a.accessible-node-labels.x.capacity": -1 }, `${P}root.a.accessible-node-labels.x.capacity must be`],
  [{ ...ONE, "root.a.accessible-node-labels.x.capacity": 60 }, `${P}root.a.accessible-node-labels.x.capacity = 60`],
  [
    { ...NESTED, "root.a.accessible-node-labels.x.capacity": 100 },
    `${P}root.a.x.accessible-node-labels.x.capacity = 0`,
  ],
  [{ ...ONE, "root.a.maximum-capacity": "[memory=2w]" }, `${P}root.a.maximum-capacity must be`],
])("broken sizes %#", (properties, message) => {
  expect(messageOf(() => load(properties))).toContain(message);
});

test.each([-1, 101, "10001w", "w", "[]", "[memory]", "[memory=1", "[memory=4GB]", "[memory=1,memory-mb=2]"])(
  "a capacity of %j is refused by name",
  (capacity) => {
    expect(messageOf(() => load({ ...ONE, "root.a.capacity": capacity }))).toContain(`${P}root.a.capacity `);
  },
);
