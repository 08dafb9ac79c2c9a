// What a script sees: each workload's first run, in fresh processes.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { median } from "./timing.js";
import { workloads } from "./workloads.js";

const PROCESSES = 9;
const PROGRAM = fileURLToPath(new URL("first-run-process.js", import.meta.url));

function benchFirstRun(name, scale, way) {
  const runOne = () => JSON.parse(execFileSync(process.execPath, [PROGRAM, name, String(scale), way]));
  const samples = Array.from({ length: PROCESSES }, runOne);
  const figure = (key) => median(samples.map((sample) => sample[key]));
  return {
    "first run ms": figure("ms"),
    "sixth run ms": figure("warmMs"),
    "whole script ms": figure("scriptMs"),
    "its CPU ms": figure("scriptCpuMs"),
  };
}

export const firstRunBenchmarks = Object.fromEntries([
  ...Object.keys(workloads).map((name) => [`first-${name}`, (scale) => benchFirstRun(name, scale, "single")]),
  ...["mixed", "churn"].map((name) => [`first-${name}-many`, (scale) => benchFirstRun(name, scale, "many")]),
]);
