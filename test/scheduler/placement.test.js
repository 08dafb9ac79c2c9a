import { describe, expect, it } from "vitest";
import { alike, placesOf, setUp } from "../support/scheduler-examples.js";

describe("placement", () => {
  it.each([
    ["spread", "big small big big"],
    ["best-fit", "small small big big"],
    ["least-fragmentation", "small small big big"],
  ])("%s takes %s", (placement, expected) => {
    const { run } = setUp({ placement, agents: { big: "cpus:8", small: "cpus:2" } });
    expect(placesOf(run("app", "cpus:1", 4))).toBe(expected);
  });

  it("least-fragmentation leaves GPUs the cpus that typical asks need with them", () => {
    const places = (placement) => {
      const { scheduler, submit } = setUp({ placement, agents: { tight: "cpus:4;gpus:1", roomy: "cpus:16;gpus:1" } });
      submit("plain", "cpus:2");
      submit("train", "cpus:4;gpus:1", 2);
      return placesOf(scheduler.schedule().placed);
    };
    expect(places("best-fit")).toBe("tight roomy");
    expect(places("least-fragmentation")).toBe("roomy tight roomy");
  });

  const racked = Object.fromEntries(
    ["r1", "r2", "r2"].map((rack, i) => [`n${i + 1}`, { resources: "cpus:1", attributes: { rack } }]),
  );
  const prefer = { agents: { n3: 1 }, racks: { r2: 3 } };

  it("takes a preferred agent, then a preferred rack, then any", () => {
    const placed = setUp({ agents: racked }).run("app", "cpus:1", 3, { prefer });
    expect(placed.map((c) => `${c.agentId} ${c.locality}`)).toEqual([
      "n3 node-local",
      "n2 rack-local",
      "n1 off-switch",
    ]);
  });

  it("takes only what is preferred without relaxLocality, and only what meets the constraints", () => {
    expect(placesOf(setUp({ agents: racked }).run("app", "cpus:1", 3, { prefer, relaxLocality: false }))).toBe("n3 n2");
    const constraints = [[{ attribute: "rack", notEquals: "r2" }]];
    expect(placesOf(setUp({ agents: racked }).run("app", "cpus:1", 3, { constraints }))).toBe("n1");
  });

  it("gives a port or a member of a set to one container at a time", () => {
    const { run, releaseAll, served } = setUp({ agents: alike(2, "cpus:8;ports:[80-90];slots:{a,b}") });
    const web = run("web", "ports:[80-80];slots:{a}", 3);
    expect(placesOf(web)).toBe("n1 n2");
    expect(run("other", "slots:{a,b}")).toEqual([]);
    releaseAll(web);
    expect(served()).toBe("web other");
  });

  it("skips a deactivated agent until it is activated", () => {
    const { scheduler, run, served } = setUp({ agents: alike(2, "cpus:1") });
    scheduler.deactivateAgent("n1");
    expect(placesOf(run("app", "cpus:1", 2))).toBe("n2");
    scheduler.activateAgent("n1");
    expect(served()).toBe("app");
  });
});

describe("GPUs", () => {
  const indicesOf = (containers) => containers.map(({ gpuIndices }) => gpuIndices);

  it("take a share on one card, the fullest that has room", () => {
    const { run } = setUp({ agents: { n1: "gpus:2" } });
    expect(indicesOf(run("a", undefined, 1, { gpuShare: 0.5 }))).toEqual([[0]]);
    expect(indicesOf(run("b", undefined, 2, { gpuShare: 0.7 }))).toEqual([[1]]);
    expect(indicesOf(run("c", undefined, 4, { gpuShare: 0.25 }))).toEqual([[1], [0], [0]]);
  });

  it.each([6, 7, 16])("hold %i equal shares on one card", (count) => {
    const { run } = setUp({ agents: { n1: "gpus:1" } });
    expect(run("a", undefined, count, { gpuShare: 1 / count, gang: true })).toHaveLength(count);
  });

  it("take nothing off a share that is a whole number of thousandths", () => {
    const { run } = setUp({ agents: { n1: "gpus:1" } });
    expect(run("a", undefined, 1, { gpuShare: 1 - 0.9 })).toMatchObject([{ gpuShare: 0.1 }]);
  });

  it("go whole only where no share runs, and come back on release", () => {
    const { scheduler, run, releaseAll } = setUp({ agents: { n1: "gpus:4" } });
    const share = run("share", undefined, 1, { gpuShare: 0.001 });
    expect(indicesOf(run("whole", "gpus:2", 2))).toEqual([[1, 2]]);
    releaseAll(share);
    expect(indicesOf(scheduler.schedule().placed)).toEqual([[0, 3]]);
  });
});
