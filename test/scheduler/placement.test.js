import { describe, expect, it } from "vitest";
import { alike, placesOf, setUp } from "../support/scheduler-examples.js";

describe("placement", () => {
  it.each([
    ["spread", "big small big big"],
    ["best-fit", "small small big big"],
    [undefined, "small small big big"],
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

  it("report a share as it was stated", () => {
    const { scheduler, run } = setUp({ agents: { n1: "gpus:1" } });
    const placed = [1 / 6, 1 - 0.9, 0.3334].flatMap((gpuShare) => run(`${gpuShare}`, undefined, 1, { gpuShare }));
    const restored = setUp({ restore: scheduler.snapshot() }).scheduler;
    for (const containers of [placed, restored.containers()])
      expect(containers.map(({ gpuShare }) => gpuShare)).toEqual([1 / 6, 1 - 0.9, 0.3334]);
  });

  describe.each(["schedule", "heartbeat"])("through %s", (method) => {
    function cardsOf(shares, options) {
      const { scheduler, submit } = setUp({ agents: { n1: "gpus:2" }, ...options });
      for (const [index, gpuShare] of shares.entries()) submit(`app-${index}`, undefined, 1, { gpuShare });
      return indicesOf(scheduler[method]("n1").placed).join(" ");
    }
    const sixths = (count) => Array(count).fill(1 / 6);

    it.each([
      [[0.3334, 0.3334, 0.3334], "0 0 1"],
      [[1 / 3, 1 / 3, 1 / 3], "0 0 0"],
      [sixths(7), "0 0 0 0 0 0 1"],
      [[1 / 6, 0.834], "0 1"],
      [[1 / 6, 0.833], "0 0"],
      [[1 / 6, 5 / 6], "0 0"],
      [[0.5, 0.50000001], "0 1"],
      [[0.9, 1 - 0.9], "0 0"],
      [[0.1, 0.2, 0.7], "0 0 0"],
    ])("are filled and never overfilled: %j go on cards %s", (shares, cards) => {
      expect(cardsOf(shares)).toBe(cards);
    });

    it.each([
      [[0.3334, 0.3334, 0.3334], "0 0"],
      [sixths(7), "0 0 0 0 0 0"],
      [[1 / 6, 0.834], "0"],
    ])("count %j as finely against a queue's maximum of one GPU", (shares, cards) => {
      expect(cardsOf(shares, { queues: { a: { maximum: { gpus: 1 } } } })).toBe(cards);
    });
  });

  it("are whole again once odd shares have been released", () => {
    const { run, releaseAll, served, sizes } = setUp({ agents: { n1: "gpus:1" } });
    const shares = [1 / 7, 1 / 3, 0.3334].flatMap((gpuShare) => run(`${gpuShare}`, undefined, 1, { gpuShare }));
    expect(run("whole", "gpus:1")).toEqual([]);
    releaseAll(shares);
    expect([sizes("used"), served()]).toEqual([{ default: "" }, "whole"]);
  });

  it("go whole only where no share runs, and come back on release", () => {
    const { scheduler, run, releaseAll } = setUp({ agents: { n1: "gpus:4" } });
    const share = run("share", undefined, 1, { gpuShare: 0.001 });
    expect(indicesOf(run("whole", "gpus:2", 2))).toEqual([[1, 2]]);
    releaseAll(share);
    expect(indicesOf(scheduler.schedule().placed)).toEqual([[0, 3]]);
  });
});
