import { readTrace, simulate, sweep } from "fairlot/simulate";
import { expect, test } from "vitest";
import { scratchFile } from "../files/scratch.js";
import { job, machine } from "./jobs.js";

const good = { agents: machine(1), trace: [job("a", 0, 1)] };
const gpus = [{ id: "g", resources: "cpus:8;gpus:8" }];
const gpuJob = (count, resources = "gpus:1") => job("g", 0, 1, count, { resources });

test.each([
  [{ seed: -1 }, ["seed"]],
  [{ trace: 1 }, ["trace"]],
  [{ agents: undefined }, ["agents"]],
  [{ fill: 50 }, ["fill"]],
  [{ scheduler: { queues: { a: { capacity: -1 } } } }, ["scheduler", "queues", "a", "capacity"]],
  [{ agents: [...machine(1), ...gpus, { id: "b", resources: "cpus:x" }], seed: 2 }, ["agents", 2, "resources"]],
  [{ trace: [job("a", 0, 1), job("b", 0, -1)] }, ["trace", 1, "durationSeconds"]],
  [{ trace: [job("late", 9, 1, -1), job("early", 0, 1)] }, ["trace", 0, "asks", 0, "count"]],
  [{ agents: gpus, fill: 100, trace: [gpuJob(1), gpuJob(0.5)] }, ["trace", 1, "asks", 0, "count"]],
  [{ agents: gpus, fill: 100, trace: [gpuJob(1, "gpus:x")] }, ["trace", 0, "asks", 0, "resources"]],
])("%j is refused at %j", async (options, path) => {
  await expect(simulate({ ...good, ...options })).rejects.toMatchObject({ path });
});

test("a stream that is out of order is refused at the job", async () => {
  const trace = [job("a", 5, 1), job("b", 0, 1)].values();
  await expect(simulate({ ...good, trace })).rejects.toMatchObject({ path: ["trace", 1, "submitSeconds"] });
});

test("a sweep puts the run's index first, and a worker's error keeps its path and figures", async () => {
  await expect(sweep([good], { threads: 0 })).rejects.toMatchObject({ path: ["threads"] });
  await expect(sweep([good, { ...good, seed: -1 }])).rejects.toMatchObject({ path: [1, "seed"] });
  const runs = [good, { ...good, trace: [job("a", 0, 1, -1)] }];
  const path = [1, "trace", 0, "asks", 0, "count"];
  await expect(sweep(runs, { threads: 1 })).rejects.toMatchObject({ path, figures: { value: -1 } });
});

test.each([
  ["t.csv", "id,submit,duration,CPUs\na,0,1,many\n", ["CPUs"]],
  ["t.jsonl", '{"submitSeconds":0,"durationSeconds":-1,"resources":"cpus:1"}', ["durationSeconds"]],
  ["t.jsonl", '{"submitSeconds":0,"durationSeconds":1,"asks":[{"resources":"cpus:x"}]}', ["asks", 0, "resources"]],
])("a fault in %s has its column or field", async (name, text, path) => {
  await expect(readTrace(scratchFile(name, text)).summary()).rejects.toMatchObject({ code: "INVALID_FILE", path });
});
