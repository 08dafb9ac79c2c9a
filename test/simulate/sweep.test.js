import { Resources } from "fairlot";
import { readTrace, simulate, sweep } from "fairlot/simulate";
import { expect, test } from "vitest";
import { scratchFile } from "../files/scratch.js";
import { job, machine } from "./jobs.js";

const small = { agents: machine(1), trace: [job("a", 0, 1)] };
/** Its containers run one after another, for longer than any test. */
const endless = { agents: machine(1), trace: [job("a", 0, 1, 2e9, { gang: false })] };

test("gives what simulate gives, in the order of the runs", async () => {
  const file = readTrace("examples/simulation/trace.csv");
  const agents = [8, 12].map((gpus) => ({
    id: `m${gpus}`,
    resources: Resources.parse({ cpus: 64, mem: 2 ** 19, gpus }),
  }));
  const runs = [
    { agents, trace: file, scheduler: { queues: { prod: {}, research: {} }, preemption: true }, details: true },
    { agents, trace: file, scheduler: { backfill: true }, seed: 3 },
    ...[1, 2].map((seed) => ({ agents, trace: file, fill: 130, seed })),
    { agents, trace: [job("a", 0, 5, 2, { resources: Resources.parse("cpus:3") })] },
  ];
  const expected = await Promise.all(runs.map(simulate));
  const reports = [];
  expect(await sweep(runs, { threads: 2, onProgress: (progress) => reports.push(progress) })).toEqual(expected);
  expect(reports.at(-1)).toEqual({ jobs: expected.reduce((sum, { jobs }) => sum + jobs, 0), fraction: 1 });
});

test("of no runs is empty", async () => {
  expect(await sweep([])).toEqual([]);
});

test("a run that fails stops the others, and is named", async () => {
  await expect(sweep([endless, { ...small, fill: 100 }], { threads: 2 })).rejects.toMatchObject({
    name: "FairlotError",
    code: "INVALID_ARGUMENT",
    message: expect.stringMatching(/^runs\[1\]: fill .* no GPUs$/),
  });
});

test("a faulty file is found before anything runs", async () => {
  const trace = readTrace(scratchFile("jobs.csv", "submit,duration,cpus\n0,x,1\n"));
  await expect(sweep([endless, { ...small, trace }], { threads: 1 })).rejects.toMatchObject({ code: "INVALID_FILE" });
});

test("stops with its signal's reason, before or while it runs", async () => {
  const [controller, reason] = [new AbortController(), new Error("enough")];
  const { signal } = controller;
  const onProgress = ({ jobs }) => jobs > 0 && controller.abort(reason);
  const running = { agents: machine(1), trace: [job("first", 0, 1), ...endless.trace] };
  await expect(sweep([running, running], { threads: 1, signal, onProgress })).rejects.toBe(reason);
  await expect(sweep([small], { signal })).rejects.toBe(reason);
});

test("stops with what its hook throws", async () => {
  const onProgress = () => {
    throw new Error("from the hook");
  };
  await expect(sweep([endless], { onProgress })).rejects.toThrow("from the hook");
});

test.each([
  [[{ ...small, trace: new Set() }], {}, /a run's trace must be readTrace\(path\) or an array/],
  [[{ ...small, onJob: () => {} }], {}, /no field "onJob"/],
  [[{ ...small, scheduler: { clock: () => 0 } }], {}, /must be plain data/],
  [[small], { threads: 0 }, /^threads must be/],
  [[small], null, /the sweep's options must be/],
])("refuses bad arguments (%#)", async (runs, options, message) => {
  await expect(sweep(runs, options)).rejects.toThrow(message);
});
