import { createScheduler, createSchedulerSync } from "fairlot";
import { ReferenceScheduler } from "../test/reference/scheduler/scheduler.js";
import { busyCluster, userAtLimit } from "./scheduler-workloads.js";
import { measure } from "./timing.js";

/** The part of the busy cluster that the plain model can finish in seconds. */
const MODEL_SIZE = 0.002;

const createModel = (options) => new ReferenceScheduler(options);
const clock = () => 0;

async function heartbeats() {
  const microseconds = async (create, applications, count, runs) => {
    const start = () => create({ ...userAtLimit.options(), clock });
    const { ms } = await measure(start, (scheduler) => userAtLimit.setUp(scheduler, applications, count), runs);
    return (ms * 1000) / count;
  };
  return {
    "100 apps µs": await microseconds(createSchedulerSync, 100, 100_000, 15),
    "10,000 apps µs": await microseconds(createSchedulerSync, 10_000, 100_000, 15),
    "model, 100 apps µs": await microseconds(createModel, 100, 10, 3),
    "model, 1,000 apps µs": await microseconds(createModel, 1000, 2, 1),
  };
}

async function placements(placement, scale) {
  const run = async (create, size, runs) => {
    const start = () => create({ ...busyCluster.options(size, placement), clock });
    const { ms, outcome } = await measure(start, (scheduler) => busyCluster.setUp(scheduler, size), runs);
    return { ms, outcome, perSecond: (outcome * 1000) / ms };
  };
  const inThread = await run(createSchedulerSync, scale, 3);
  const worker = await run(createScheduler, scale, 3);
  const small = await run(createSchedulerSync, MODEL_SIZE, 9);
  const model = await run(createModel, MODEL_SIZE, 1);
  if (worker.outcome !== inThread.outcome || small.outcome !== model.outcome) {
    throw new Error(`${placement}: the engines disagree: ${JSON.stringify({ worker, inThread, small, model })}`);
  }
  return {
    placed: String(inThread.outcome),
    "worker /s": worker.perSecond,
    "in-thread /s": inThread.perSecond,
    "small /s": small.perSecond,
    "small model /s": model.perSecond,
  };
}

export const heartbeatBenchmarks = { "user-at-limit": heartbeats };

export const placementBenchmarks = {
  spread: (scale) => placements("spread", scale),
  "best-fit": (scale) => placements("best-fit", scale),
};
