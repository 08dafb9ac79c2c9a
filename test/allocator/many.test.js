import { createAllocator, createAllocatorSync } from "fairlot";
import { describe, expect, it, onTestFinished } from "vitest";
import { launch, NO_REFUSAL, OK, spellOffer, withCode } from "../support/examples.js";

const range = (count) => [...Array(count).keys()];

describe.each([
  ["in the calling thread", createAllocatorSync],
  ["on a worker", createAllocator],
])("many calls as one, %s", (_, create) => {
  /** An allocator that has made an offer of each agent. */
  async function open(agentCount) {
    const allocator = await create({ agentOrder: "joined", clock: () => 0 });
    onTestFinished(() => allocator.close());
    await Promise.all(range(agentCount).map((i) => allocator.addAgent({ id: `a${i}`, resources: "cpus:4" })));
    await allocator.addFramework({ id: "f", roles: ["eng"] });
    return { allocator, offers: await allocator.allocate() };
  }

  it("give the results of the single calls, in lists that are sent in several parts", async () => {
    const [single, many] = [await open(1500), await open(1500)];
    const acceptances = single.offers.map(({ id }, i) => ({
      offerIds: i % 97 === 96 ? id - 1 : id,
      operations: [
        launch(`t${i}`, i % 11 ? "cpus:1" : "cpus:5"),
        launch(`u${i % 1400}`, i % 13 ? "cpus:1" : "cpus:x"),
      ].slice(i % 3),
      refuseSeconds: i % 2 ? 10 : undefined,
    }));
    const accept = ({ offerIds, operations, refuseSeconds = 0 }) =>
      single.allocator.accept(offerIds, operations, { refuseSeconds });
    const results = await many.allocator.acceptMany(acceptances, NO_REFUSAL);
    expect(results).toEqual(await Promise.all(acceptances.map(accept)));
    expect(new Set(results.flat().map(({ code }) => code))).toEqual(
      new Set([undefined, "STALE_OFFER", "INSUFFICIENT_RESOURCES", "INVALID_RESOURCES", "DUPLICATE_ID"]),
    );

    const taskIds = range(2500).map((i) => `t${i % 1300}`);
    const released = await Promise.all(taskIds.map((taskId) => single.allocator.release(taskId)));
    expect(await many.allocator.releaseMany(taskIds)).toEqual(released);
    expect(await many.allocator.snapshot()).toEqual(await single.allocator.snapshot());
  });

  it("go on past an offer that was rescinded", async () => {
    const { allocator, offers } = await open(3);
    await allocator.deactivateAgent("a1");
    const acceptances = offers.map(({ id, agentId }) => ({ offerIds: id, operations: [launch(agentId, "cpus:1")] }));
    expect(await allocator.acceptMany(acceptances)).toEqual([[OK], [withCode("STALE_OFFER")], [OK]]);
    expect(await allocator.releaseMany(["a0", "a1", "a2", "a2"])).toEqual([true, false, true, false]);
  });

  it("take empty lists", async () => {
    const { allocator } = await open(1);
    const results = [allocator.acceptMany([]), allocator.declineMany([]), allocator.releaseMany([])];
    expect(await Promise.all(results)).toEqual([[], undefined, []]);
  });

  it.each([
    ["decline", []],
    ["declineMany", ["f on a0: cpus:4"]],
  ])("%s of two offers of one agent leaves %j", async (method, offered) => {
    const { allocator, offers } = await open(1);
    await allocator.accept(offers[0].id, [launch("t", "cpus:2")], NO_REFUSAL);
    const [first] = await allocator.allocate();
    await allocator.release("t");
    const [second] = await allocator.allocate();
    await allocator[method]([first.id, second.id]);
    expect((await allocator.allocate()).map(spellOffer)).toEqual(offered);
  });

  it("name the index of a bad argument, however late it comes, and change nothing", async () => {
    const { allocator, offers } = await open(303);
    await allocator.accept(offers.pop().id, [launch("running", "cpus:1")]);
    const ids = offers.map(({ id }) => id);
    const sound = ids.slice(2).map((id) => ({ offerIds: id, operations: [launch(`t${id}`, "cpus:1")] }));
    const before = await allocator.snapshot();
    for (const [method, list, path, words] of [
      ["acceptMany", [...sound, { offerIds: [1, 2], operations: [] }], [300, "offerIds"], "not all of one"],
      ["acceptMany", [...sound, { offerIds: [1, "2"], operations: [] }], [300, "offerIds", 1], "an offer's id"],
      ["acceptMany", [...sound, { offerIds: 1 }], [300, "operations"], "an array"],
      ["acceptMany", [...sound, { offerId: 1, operations: [] }], [300, "offerId"], "has no field"],
      ["acceptMany", [...sound, { ...sound[0], refuseSeconds: -1 }], [300, "refuseSeconds"], "0 or more"],
      ["declineMany", [...ids, 1.5], [302], "an offer's id"],
      ["releaseMany", [...Array(2000).fill("running"), ""], [2000], "a taskId"],
    ]) {
      await expect(async () => allocator[method](list)).rejects.toMatchObject({
        code: "INVALID_ARGUMENT",
        path,
        message: expect.stringMatching(`^\\w+\\[${path[0]}\\]: .*${words}`),
      });
      expect(await allocator.snapshot()).toEqual(before);
    }
    expect(await allocator.acceptMany(sound)).toEqual(sound.map(() => [OK]));
  });
});
