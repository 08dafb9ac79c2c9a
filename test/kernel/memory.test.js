import { createAllocator, createAllocatorSync } from "fairlot";
import { expect, test } from "vitest";
import { openAllocatorSync } from "../../dist/engine/allocator/create.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { memoryOf } from "../support/memory.js";

/** A short life of an agent, a framework and a task, in which every name is new. Returns the outcome of each call. */
function comeAndGo(allocator, n, offerId) {
  const [agentId, id, role] = [`agent-${n}`, `framework-${n}`, `org-${n}/team`];
  const resources = `cpus:4;mem(${role}):64;chip-${n}:2;slots:{a-${n},b-${n}};ports:[${n}-${n + 9}]`;
  const constraints = { [role]: [[{ attribute: "host", equals: agentId }]] };
  return [
    allocator.addAgent({ id: agentId, resources, attributes: { host: agentId } }),
    allocator.addFramework({ id, roles: [role], constraints, minAllocatable: { [role]: [`chip-${n}:1`] } }),
    allocator.setQuota(role, { guarantees: `chip-${n}:1`, limits: "cpus:3" }),
    allocator.allocate(),
    allocator.accept(offerId, [{ type: "launch", taskId: `task-${n}`, resources: `cpus:1;slots:{a-${n}}` }]),
    allocator.setQuota(role, {}),
    allocator.removeFramework(id),
    allocator.removeAgent(agentId),
  ];
}

test("the kernel's memory follows the live state, however many names have been", () => {
  const channel = new DirectChannel();
  const allocator = openAllocatorSync(channel);
  const liveBytesAfter = (from, to) => {
    for (let n = from; n <= to; n++) expect(comeAndGo(allocator, n, n)[6].lost).toEqual([`task-${n}`]);
    return memoryOf(channel).liveBytes;
  };
  const early = liveBytesAfter(1, 5000);
  // One forgotten role for each of these would be 5 MB.
  expect(liveBytesAfter(5001, 30_000)).toBeLessThan(early + 200_000);
});

test.each([
  ["in the calling thread", createAllocatorSync],
  ["on a worker, with calls under way", createAllocator],
])("offers keep their names %s while those are given back and reused", async (_, create) => {
  const allocator = await create();
  const cycles = [];
  for (let n = 1; n <= 3000; n++) {
    cycles.push(comeAndGo(allocator, n, n)[3]);
    if (n % 70 === 0) await cycles.at(-35);
  }
  const offers = (await Promise.all(cycles)).flat();
  await allocator.close();
  expect(offers.map(({ agentId, role, resources }) => `${agentId} ${role} ${resources}`)).toEqual(
    cycles.map((_, index) => {
      const [n, role] = [index + 1, `org-${index + 1}/team`];
      return `agent-${n} ${role} chip-${n}:2;cpus:3;mem(${role}):64;ports:[${n}-${n + 9}];slots:{a-${n},b-${n}}`;
    }),
  );
});

test("a collection in the middle of a large cluster's life changes no decision", () => {
  const run = (collects) => {
    const channel = new DirectChannel();
    let now = 0;
    const allocator = openAllocatorSync(channel, { clock: () => now });
    for (let i = 0; i < 300; i++) {
      allocator.addAgent({ id: `a${i}`, resources: `cpus:${4 + (i % 9)};fpga:2;ports:[1-${10 + (i % 5)}]` });
      allocator.addFramework({ id: `f${i}`, roles: [`r${i % 7}/s${i % 3}`, `r${i % 5}`] });
    }
    allocator.setQuota("r1/s1", { guarantees: "cpus:50;fpga:20", limits: "cpus:90" });
    for (; now < 20_000; now += 500) {
      for (const { id } of allocator.allocate()) {
        const resources = `cpus:0.5;ports:[${1 + (id % 10)}]`;
        allocator.accept(id, [{ type: "launch", taskId: `t${id}`, resources }], { refuseSeconds: id % 4 });
        allocator.release(`t${id - 700}`);
      }
      allocator.updateFramework({ id: `f${now / 500}`, roles: [`r${now}/new`] });
      if (collects) memoryOf(channel);
    }
    return allocator.snapshot();
  };
  expect(run(true)).toEqual(run(false));
});
