import { readTrace, simulate } from "fairlot/simulate";
import { expect, test } from "vitest";
import { scratchFile } from "../files/scratch.js";
import { job, machine } from "./jobs.js";

const agents = Array.from({ length: 5 }, (_, index) => ({ id: `m${index}`, resources: "cpus:8;gpus:4" }));
const pod = (id, ask) => job(id, 0, 0, 1, { gang: false, ...ask });
const mixed = [1, 2, 3].map((gpus) => pod(`p${gpus}`, { resources: { gpus } }));

test("jobs are drawn again until the load has arrived, and those that do not fit are dropped", async () => {
  const result = await simulate({
    agents,
    trace: [pod("p", { resources: "cpus:1;gpus:3" })],
    fill: 120,
    details: true,
  });
  expect(result).toMatchObject({ jobs: 8, unplacedBy: { NOT_PLACED: 3 }, gpuAllocationPercent: 75, warnings: [] });
  expect(result.utilizationOf).toEqual({ cpus: 5 / 40, gpus: 0.75 });
  expect([14, 15, 75, 90, 120].map((load) => result.details.allocationByLoad[load])).toEqual([null, 15, 75, 75, 75]);
});

test("a share must fit on one GPU", async () => {
  const { gpuAllocationPercent } = await simulate({ agents, trace: [pod("p", { gpuShare: 0.6 })], fill: 100 });
  expect(gpuAllocationPercent).toBeCloseTo(60);
});

test("a job that fits only in part is dropped whole", async () => {
  const trace = [pod("p", { resources: "gpus:1", count: 8 })];
  expect(await simulate({ agents, trace, fill: 120 })).toMatchObject({ unplaced: 1, gpuAllocationPercent: 80 });
});

test("a job of more containers than one call places is not taken for one that fits in part", async () => {
  const asks = [
    { id: "card", resources: "gpus:1" },
    { resources: "mem:0.001", count: 1_000_005 },
  ];
  const trace = [{ id: "swarm", submitSeconds: 0, durationSeconds: 0, asks }];
  const result = await simulate({ agents: [{ id: "m", resources: "gpus:1;mem:1001" }], trace, fill: 100 });
  expect(result).toMatchObject({ jobs: 1, unplaced: 0, gpuAllocationPercent: 100 });
});

test("a trace with more than the load is cut short", async () => {
  const trace = Array.from({ length: 100 }, (_, index) => pod(`p${index}`, { resources: "gpus:1" }));
  expect(await simulate({ agents, trace, fill: 50 })).toMatchObject({ jobs: 10, gpuAllocationPercent: 50 });
});

test("every job comes once before any comes again, in an order that the seed settles", async () => {
  const order = async (seed) => {
    const ids = [];
    await simulate({ agents, trace: mixed, fill: 200, seed, onJob: ({ id }) => ids.push(id) });
    return ids;
  };
  expect((await order(2)).slice(0, 3).sort()).toEqual(["p1", "p2", "p3"]);
  expect(await order(undefined)).toEqual(await order(1));
  expect(await order(2)).not.toEqual(await order(1));
});

test.each([
  [{ agents: machine(4) }, /the agents have no GPUs/],
  [{ trace: [job("a", 0, 1)] }, /no job of the trace asks for GPUs/],
  [{ fill: 0 }, /^fill must be/],
])("refuses %j", async (options, message) => {
  await expect(simulate({ agents, trace: mixed, fill: 100, ...options })).rejects.toThrow(message);
});

test("is all that a trace without times can do", async () => {
  const trace = readTrace(scratchFile("pods.csv", "name,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1000,0,1,1000\n"));
  await expect(simulate({ agents, trace })).rejects.toThrow(/no times, so it cannot be replayed; use fill/);
  expect((await simulate({ agents, trace, fill: 100 })).gpuAllocationPercent).toBe(100);
});
