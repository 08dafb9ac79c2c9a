import { describe, expect, it } from "vitest";
import { launch, NO_REFUSAL, OK, setUp, withCode } from "../support/examples.js";
import {
  dynamicTo,
  mountDisk,
  reserved,
  revocable,
  scalar,
  sharedVolume,
  staticTo,
  volume,
} from "../support/resource-json.js";

const operation = (type, ...resources) => ({ type, resources });
const operationError = (code) => ({ ok: false, state: "OPERATION_ERROR", code, message: expect.any(String) });

const cpus = scalar("cpus", 1);
const engDisk = (size) => reserved(scalar("disk", size), staticTo("eng"));

describe("reservations and volumes", () => {
  it("can be made and undone within one accept, and change the agent's total", () => {
    const { acceptNext, books } = setUp({ agents: { a1: [cpus, mountDisk("/m", 100)] }, frameworks: { f: "eng" } });
    const disk = reserved(mountDisk("/m", 100), dynamicTo("eng"));
    expect(acceptNext(operation("reserve", disk), operation("createVolume", volume(disk, "v")))).toEqual([OK, OK]);
    expect(books("a1").total).toBe("cpus:1;disk(dynamic eng)<MOUNT /m volume v>:100");
    expect(acceptNext(operation("destroyVolume", volume(disk, "v")), operation("unreserve", disk))).toEqual([OK, OK]);
    expect(books("a1").total).toBe("cpus:1;disk<MOUNT /m>:100");
  });

  it.each([
    ["reserve", "with no reservation", cpus, "INVALID_RESOURCES"],
    ["reserve", "statically", reserved(cpus, staticTo("eng")), "INVALID_RESOURCES"],
    ["reserve", "revocable resources", reserved(revocable(cpus), dynamicTo("eng")), "INVALID_RESOURCES"],
    ["reserve", "to another role", reserved(cpus, dynamicTo("ads")), "INVALID_ROLE"],
    ["reserve", "more than is offered", reserved(scalar("cpus", 2), dynamicTo("eng")), "INSUFFICIENT_RESOURCES"],
    ["reserve", "part of a MOUNT disk", reserved(mountDisk("/m", 50), dynamicTo("eng")), "INSUFFICIENT_RESOURCES"],
    ["unreserve", "a static reservation", engDisk(10), "INVALID_RESOURCES"],
    ["unreserve", "what is not reserved yet", reserved(cpus, dynamicTo("eng")), "INSUFFICIENT_RESOURCES"],
    ["createVolume", "on unreserved disk", volume(mountDisk("/m", 100), "new"), "INVALID_RESOURCES"],
    ["createVolume", "without an id", engDisk(10), "INVALID_RESOURCES"],
    ["createVolume", "under an id that exists", volume(engDisk(5), "old"), "DUPLICATE_ID"],
    ["createVolume", "larger than the disk", volume(engDisk(51), "new"), "INSUFFICIENT_RESOURCES"],
    ["destroyVolume", "that is no volume", engDisk(10), "INVALID_RESOURCES"],
    ["destroyVolume", "at another size", volume(engDisk(5), "old"), "INSUFFICIENT_RESOURCES"],
    ["grow", "as an unknown operation", engDisk(10), "INVALID_ARGUMENT"],
  ])("%s %s fails and changes nothing", (type, _, resource, code) => {
    const { acceptNext, books } = setUp({
      agents: { a1: [cpus, revocable(cpus), mountDisk("/m", 100), engDisk(50), volume(engDisk(10), "old")] },
      frameworks: { f: { roles: ["eng"], capabilities: ["REVOCABLE_RESOURCES"] } },
    });
    const before = books("a1");
    expect(acceptNext(operation(type, resource))).toEqual([operationError(code)]);
    expect(books("a1")).toEqual(before);
  });

  it("are applied again to a new total, which must have room for them", () => {
    const { allocator, acceptNext, books } = setUp({ agents: { a1: "cpus:4;disk:100" }, frameworks: { f: "eng" } });
    const disk = reserved(scalar("disk", 30), dynamicTo("eng"));
    acceptNext(
      operation("reserve", disk, reserved(cpus, dynamicTo("eng"))),
      operation("createVolume", volume(disk, "v")),
    );

    allocator.updateAgent("a1", { resources: "cpus:8;disk:40" });
    const total = "cpus(dynamic eng):1;cpus:7;disk(dynamic eng)<volume v>:30;disk:10";
    expect(books("a1").total).toBe(total);

    allocator.updateAgent("a1", { resources: allocator.agents()[0].total });
    expect(() => allocator.updateAgent("a1", { resources: "cpus:8;disk:29" })).toThrow(
      withCode("INSUFFICIENT_RESOURCES"),
    );
    expect(books("a1").total).toBe(total);
  });
});

describe("a shared volume", () => {
  const shared = sharedVolume(engDisk(10), "v");
  const SHARED = "disk(eng)<shared volume v>:10";
  const sharer = { roles: ["eng"], capabilities: ["SHARED_RESOURCES"] };
  const cluster = { agents: { a1: [shared] }, frameworks: { f: sharer }, minAllocatable: [] };

  it("is offered once in a cycle, and again in the next while it is held", () => {
    const { cycle } = setUp({ ...cluster, frameworks: { f: sharer, g: sharer } });
    expect(cycle()).toEqual([`f on a1: ${SHARED}`]);
    expect(cycle()).toEqual([`g on a1: ${SHARED}`]);
  });

  it("needs a copy for each launch", () => {
    const { allocator, acceptNext } = setUp(cluster);
    const results = acceptNext(launch("t1", [shared]), launch("t2", [shared]));
    expect(results).toEqual([OK, withCode("INSUFFICIENT_RESOURCES")]);

    const ids = [...allocator.allocate(), ...allocator.allocate()].map((offer) => offer.id);
    expect(allocator.accept(ids, [launch("t2", [shared]), launch("t3", [shared])])).toEqual([OK, OK]);
    expect(allocator.roleTree().children[0].offered_or_allocated_reserved_quantities).toEqual({ disk: 10 });
  });

  it("cannot be destroyed until its last task has ended", () => {
    const { allocator, acceptNext, books } = setUp(cluster);
    acceptNext(launch("t", [shared]));
    expect(acceptNext(operation("destroyVolume", shared))).toEqual([operationError("VOLUME_IN_USE")]);
    allocator.release("t");
    expect(acceptNext(operation("destroyVolume", shared))).toEqual([OK]);
    expect(books("a1").total).toBe("disk(eng):10");
  });

  it.each([
    ["another offer", [1]],
    ["the same sum of offers", [1, 2]],
  ])("cannot be destroyed while %s holds a second copy", (_, ids) => {
    const { allocator } = setUp(cluster);
    allocator.allocate();
    allocator.allocate();
    const results = allocator.accept(ids, [operation("destroyVolume", shared)], NO_REFUSAL);
    expect(results).toEqual([operationError("VOLUME_IN_USE")]);
  });
});
