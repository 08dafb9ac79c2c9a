import { statfsSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { Resources, createAllocator, createSchedulerSync } from "fairlot";
import { expect, onTestFinished, test } from "vitest";
import { openAgent, uuidOf, withGpus } from "../support/agents.js";

test("the machine's resources are detected, less a part for the system", async () => {
  const { agent, workDir } = await openAgent({ resources: "gpus:0", hierarchies: [] });
  const { blocks, bsize } = statfsSync(workDir);
  const less = (kept, bytes) => Math.floor(bytes >= 2 * kept * 2 ** 20 ? bytes / 2 ** 20 - kept : bytes / 2 ** 21);
  const [cpus, mem, disk] = [availableParallelism(), less(1024, totalmem()), less(5120, blocks * bsize)];
  expect(agent.info.resources).toEqual(Resources.parse({ cpus, mem, disk, ports: "[31000-32000]" }));
});

test.for(["cpus:3;mem:0;disk:0;ports:[];gpus:0;fpgas:2", { cpus: 3, mem: 0, disk: 0, ports: "[]", gpus: 0, fpgas: 2 }])(
  "stated resources win, 0 too: %j",
  async (resources) => {
    const { agent } = await openAgent({ ...withGpus(0), resources });
    expect(agent.info.resources).toEqual(Resources.parse("cpus:3;fpgas:2"));
  },
);

test("a name that is stated only as a reservation is not detected as well", async () => {
  const { agent, run } = await openAgent({ resources: "cpus(prod):3;gpus:0" });
  expect(agent.info.resources.get("cpus")).toBe(3);
  expect((await run(["true"], { resources: "cpus(prod):3" })).state).toBe("TASK_FINISHED");
});

test("an allocator takes the agent's info, and the agent takes its offer", async () => {
  const { agent, run } = await openAgent({ ...withGpus(0, 1), attributes: { rack: "r1" } });
  const allocator = await createAllocator();
  onTestFinished(() => allocator.close());
  await allocator.addAgent(agent.info);
  await allocator.addFramework({ id: "f", roles: ["prod"], capabilities: ["GPU_RESOURCES"] });
  const [offer] = await allocator.allocate();
  const { state, task } = await run(["true"], { resources: offer.resources });
  expect([offer.agentId, state, task.gpus.length]).toEqual([agent.info.id, "TASK_FINISHED", 2]);
});

test("a scheduler takes the agent's info, and the agent takes its containers", async () => {
  const { agent, start } = await openAgent(withGpus(1, 0));
  const scheduler = createSchedulerSync();
  onTestFinished(() => scheduler.close());
  scheduler.addAgent(agent.info);
  scheduler.submit({
    id: "a",
    asks: [
      { id: "whole", resources: "gpus:1" },
      { id: "halves", resources: "cpus:1", gpuShare: 0.5, count: 2 },
    ],
  });
  const { placed } = scheduler.schedule();
  expect(placed).toHaveLength(3);
  for (const { resources, gpuIndices, gpuShare } of placed) {
    const task = await start(["sleep", "600"], { resources, gpuIndices, gpuShare });
    expect([task.state, task.gpus]).toEqual(["TASK_RUNNING", gpuIndices.map(uuidOf)]);
  }
});
