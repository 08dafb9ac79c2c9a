import { readFileSync } from "node:fs";
import { Resources, createAllocatorSync, createSchedulerSync, hadoopOptions } from "fairlot";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { NESTED, full } from "../hadoop/support.js";
import { attempt, mutateText, mutateValue } from "../support/mutations.js";
import { Dice } from "../support/random/dice.js";
import { checkProperty } from "../support/random/property.js";
import { randomAgentResources, randomWorld } from "../support/random/world.js";

const TEXTS = ["cpus:4;mem(eng/ml):1.5GiB;ports:[1-9,20-30];slots:{a,b}", "disk(*):1e3 MB; gpus : .5;x:9007199254740"];
const OBJECT = { cpus: 4, "mem(eng)": "1GiB", ports: "[1-9, 11]", slots: "{a,b}" };
const RICH = full({
  ...NESTED,
  ...{ "root.a.x.maximum-capacity": "[memory=4Gi,vcores=50%]", "root.a.maximum-allocation": "memory-mb=4096,gpu=2" },
  ...{ "root.a.accessible-node-labels": "l,m", "root.a.accessible-node-labels.l.capacity": "100" },
  ...{ "root.a.x.user-settings.ada.weight": "1", "root.a.x.minimum-user-limit-percent": "${least}" },
  ...{ "root.a.y.ordering-policy": "fair", "root.a.y.default-application-priority": 3, "root.a.priority": 2 },
  ...{ "root.a.y.user-limit-factor": 2, "root.a.y.maximum-am-resource-percent": 0.2, "maximum-applications": 50 },
  ...{ "root.a.y.default-node-label-expression": "l", "node-locality-delay": 4, "root.a.max-parallel-apps": 9 },
  ...{ "yarn.cluster.max-application-priority": 9, "yarn.resourcemanager.scheduler.monitor.enable": true },
  "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill": 1000,
  "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval": 1000,
});
const VECTORS = full({
  ...{ "legacy-queue-mode.enabled": false, "root.queues": "a,b,c", "root.a.capacity": "[memory=4Gi,vcores=2]" },
  ...{ "root.b.capacity": "[memory=50%,vcores=2w,yarn.io/gpu=1]", "root.c.capacity": "3w" },
});
const XML = readFileSync(new URL("../fixtures/hadoop-xml/quirks.xml", import.meta.url), "utf8");
const ANYTHING = fc.anything({ withBigInt: true, withMap: true, withNullPrototype: true, withSparseArray: true });

/** `make(dice)` gives an input. Both outcomes must occur, or the inputs would be testing little. */
async function fuzz(runs, make, check) {
  const outcomes = new Set();
  const inputs = fc.noShrink(fc.integer()).map((seed) => make(new Dice(seed)));
  await checkProperty(runs, inputs, (input) => outcomes.add(check(input)));
  expect([...outcomes].sort()).toEqual(["read", "refused"]);
}

function checkResources(input) {
  const { value, refusal } = attempt(() => Resources.parse(input));
  if (refusal) return "refused";
  expect(Resources.parse(value.toString()).equals(value)).toBe(true);
  expect(Resources.parse(value.toJSON()).equals(value)).toBe(true);
  expect(value.subtract(value).isEmpty).toBe(true);
  const allocator = createAllocatorSync();
  if (!attempt(() => allocator.addAgent({ id: "a", resources: value })).refusal) {
    expect(allocator.agents()[0].free.equals(value)).toBe(true);
  }
  allocator.close();
  return "read";
}

/** What Hadoop's files are translated to must suit the scheduler, or the message would speak of options that nobody wrote. */
function checkHadoop(input) {
  const { value, refusal } = attempt(() => hadoopOptions(input, { variables: { least: 25 }, onWarning() {} }));
  if (refusal) return "refused";
  const scheduler = createSchedulerSync({ ...value, onWarning() {} });
  scheduler.addAgent({ id: "a", resources: "cpus:8;mem:8192" });
  expect(scheduler.queueTree().children.length).toBeGreaterThan(0);
  scheduler.close();
  return "read";
}

describe("resources give a value that reads back, or a FairlotError,", () => {
  const jsonOf = (dice) => randomAgentResources(dice, randomWorld(dice));

  it("from changed text", () => fuzz(600, (dice) => mutateText(dice, dice.pick(TEXTS)), checkResources));

  it("from changed objects", () => fuzz(600, (dice) => mutateValue(dice, OBJECT), checkResources));

  it("from changed JSON", () => fuzz(600, (dice) => mutateValue(dice, jsonOf(dice)), checkResources));

  it("from changed text of JSON", () =>
    fuzz(400, (dice) => mutateText(dice, JSON.stringify(jsonOf(dice))), checkResources));

  it("from anything", () => checkProperty(300, ANYTHING, checkResources));
});

describe("Hadoop's configuration gives options that a scheduler takes, or a FairlotError,", () => {
  const xmlOf = (properties) => {
    const elements = Object.entries(properties).map(([k, v]) => `<property name="${k}"><value>${v}</value></property>`);
    return `<?xml version="1.0" encoding="UTF-8"?><configuration>${elements.join("\n")}</configuration>`;
  };

  it("from changed properties", () => fuzz(600, (dice) => mutateValue(dice, [RICH]), checkHadoop));

  it("from changed vectors", () => fuzz(400, (dice) => mutateValue(dice, [VECTORS]), checkHadoop));

  it("from changed XML, as text and as bytes", () => {
    const make = (dice) => {
      const text = mutateText(dice, dice.pick([XML, xmlOf(RICH)]));
      if (dice.chance(0.5)) return text;
      const bytes = Buffer.from(text, dice.pick(["utf8", "utf16le"]));
      return dice.chance(0.5) ? bytes : bytes.map((byte) => (dice.chance(0.001) ? dice.between(0, 255) : byte));
    };
    return fuzz(400, make, checkHadoop);
  });
});
