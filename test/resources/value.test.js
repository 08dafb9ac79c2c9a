import fc from "fast-check";
import { FairlotError, Resources } from "fairlot";
import { describe, expect, it } from "vitest";
import { Bundle } from "../reference/bundle.js";
import { parseLimits } from "../reference/parse.js";
import { withCode } from "../support/examples.js";
import { Dice } from "../support/random/dice.js";
import { randomPart } from "../support/random/operations.js";
import { checkProperty } from "../support/random/property.js";
import { randomAgentResources, randomQuota, randomWorld } from "../support/random/world.js";
import { dynamicTo, mountDisk, pathDisk, reserved, scalar, sharedVolume, staticTo } from "../support/resource-json.js";
import { spell } from "../support/spelling.js";

const shared = sharedVolume(reserved(scalar("disk", 10), staticTo("eng")), "v");

describe("Resources.parse", () => {
  const json = [
    { name: "cpus", type: "SCALAR", scalar: { value: 2 } },
    { name: "mem", type: "SCALAR", scalar: { value: 4096 } },
    { name: "ports", type: "RANGES", ranges: { range: [{ begin: 80, end: 90 }] } },
  ];

  it.each([
    ["Mesos text", "ports:[80-90];mem:4096;cpus:2"],
    ["Mesos JSON", json],
    ["Mesos JSON in a string", JSON.stringify(json)],
    ["an object", { cpus: 2, mem: "4GiB", ports: "[80-90]" }],
  ])("reads %s, and so does every method", (_, input) => {
    const resources = Resources.parse(input);
    expect(resources.toJSON()).toEqual(json);
    expect(Resources.parse(resources).toJSON()).toEqual(json);
    expect([resources.equals(input), resources.contains(input), resources.subtract(input).isEmpty]).toEqual([
      true,
      true,
      true,
    ]);
    expect(resources.add(input).toString()).toBe("cpus:4;mem:8192;ports:[80-90]");
  });

  it.each([
    ["mem:512MB", 512],
    ["mem:4GB", 4096],
    ["mem:4Gi", 4096],
    ["mem:4GiB", 4096],
    ["mem:1.5GB", 1536],
    ["disk:2TB", 2_097_152],
  ])("reads %s as %d MiB", (text, mebibytes) => {
    expect(Object.values(Resources.parse(text).quantities())).toEqual([mebibytes]);
  });

  it("writes the older role field as a reservation", () => {
    expect(Resources.parse([scalar("cpus", 1, { role: "eng" })]).toJSON()).toEqual([
      scalar("cpus", 1, { reservations: [{ type: "STATIC", role: "eng" }] }),
    ]);
  });

  it("keeps every detail of a shared volume on a MOUNT disk", () => {
    const reservation = dynamicTo("eng", { principal: "p1", labels: { labels: [{ key: "job", value: "db" }] } });
    const json = [sharedVolume(reserved(mountDisk("/mnt/d1", 1000), reservation), "v1")];
    expect(Resources.parse(json).toJSON()).toEqual(json);
  });

  it.each([
    ["cpus:4GB"],
    ["mem:4XB"],
    [{ cpus: NaN }],
    [{ cpus: true }],
    ["[{"],
    [null],
    [undefined],
    [4],
    [new Map()],
  ])("refuses %o", (input) => {
    expect(() => Resources.parse(input)).toThrow(FairlotError);
    expect(() => Resources.parse(input)).toThrow(withCode("INVALID_RESOURCES"));
  });
});

describe("a Resources value", () => {
  it("adds thousandths exactly", () => {
    expect(Resources.parse("cpus:0.1").add("cpus:0.2").get("cpus")).toBe(0.3);
  });

  it("has quantities that sum a name, count members, and count a shared volume once", () => {
    const resources = Resources.parse("cpus:1;cpus(eng):0.5;ports:[1-3,9-9];slots:{a,b}").add([shared, shared]);
    expect(resources.quantities()).toEqual({ cpus: 1.5, disk: 10, ports: 4, slots: 2 });
    expect(["cpus", "disk", "gpus", "toString"].map((name) => resources.get(name))).toEqual([1.5, 10, 0, 0]);
  });

  it("is empty when it has only zeros", () => {
    expect(["", "cpus:0;ports:[]", "cpus:0.001"].map((text) => Resources.parse(text).isEmpty)).toEqual([
      true,
      true,
      false,
    ]);
  });

  it.each([
    ["no limit", "cpus:4;mem:8", "", "cpus:4;mem:8"],
    ["a limit of 0", "cpus:4;mem:8", { cpus: 0 }, "mem:8"],
    ["plain entries first", "cpus(eng):4;cpus:4", "cpus:5", "cpus(eng):1;cpus:4"],
    ["only scalars", "ports:[1-9]", "ports:2", "ports:[1-9]"],
    ["a MOUNT disk whole or not at all", [mountDisk("/m", 80), pathDisk("/p", 80)], "disk:50", "disk<PATH /p>:50"],
    ["a shared volume with its copies", [shared, shared], "disk:10", spell([shared, shared])],
  ])("shrinks with %s", (_, input, limits, expected) => {
    expect(spell(Resources.parse(input).shrink(limits))).toBe(expected);
  });

  it("prints Mesos text where that says everything, and JSON otherwise", () => {
    expect(String(Resources.parse("slots:{b,a};ports:[6-9,1-5];cpus(eng):0.5"))).toBe(
      "cpus(eng):0.5;ports:[1-9];slots:{a,b}",
    );
    expect(JSON.parse(String(Resources.parse([shared])))).toEqual([shared]);
  });

  it.each([
    [scalar("a:b;c(d)", 1)],
    [scalar(" padded ", 1)],
    [scalar("[cpus", 1)],
    [reserved(scalar("cpus", 1), staticTo("a);b:("))],
    [{ name: "slots", type: "SET", set: { item: [" c", "a,b", "}"] } }],
    [scalar("mem", 1e12 + 0.001)],
  ])("reads back its own string for %j", (resource) => {
    expect(Resources.parse(String(Resources.parse([resource]))).toJSON()).toEqual([resource]);
  });

  it("is changed neither by its methods, nor through its input or output", () => {
    const input = [
      reserved(mountDisk("/m", 10), dynamicTo("eng")),
      { name: "slots", type: "SET", set: { item: ["a"] } },
    ];
    const resources = Resources.parse(input);
    resources.add("cpus:1");
    resources.subtract(input);
    resources.shrink("disk:0");
    resources.quantities().disk = 99;
    for (const [disk, slots] of [input, resources.toJSON()]) {
      Reflect.set(disk.reservations[0], "role", "ads");
      Reflect.set(disk.disk.source.mount, "root", "/other");
      Reflect.set(slots.set.item, 0, "b");
    }
    expect(spell(resources)).toBe("disk(dynamic eng)<MOUNT /m>:10;slots:{a}");
    expect(resources.get("disk")).toBe(10);
  });

  it("computes as the reference model does, and reads back its own string, for random bundles", () =>
    checkProperty(400, fc.noShrink(fc.integer()), (seed) => {
      const dice = new Dice(seed);
      const world = randomWorld(dice);
      const a = [...randomAgentResources(dice, world), ...dice.some(randomAgentResources(dice, world))];
      const b = dice.chance(0.5) ? randomPart(dice, Bundle.parse(a)) : randomAgentResources(dice, world);
      const { limits } = randomQuota(dice, world);
      const [actual, model, other] = [Resources.parse(a), Bundle.parse(a), Bundle.parse(b)];
      expect(spell(actual.add(b))).toBe(spell(model.add(other)));
      expect(spell(actual.subtract(b))).toBe(spell(model.subtract(other)));
      expect(spell(actual.shrink(limits))).toBe(spell(model.shrinkToLimits(parseLimits(limits))));
      expect([actual.contains(b), actual.get("disk")]).toEqual([model.contains(other), model.get("disk")]);
      expect(Resources.parse(actual.toString()).toJSON()).toEqual(actual.toJSON());
    }));
});
