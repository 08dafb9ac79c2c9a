import { show } from "../engine/checks.js";
import { at, FairlotError } from "../engine/errors.js";
import { checkTraceJob } from "../files/traces/check-job.js";
import { TraceFile } from "../files/traces/read-trace.js";
import type { TraceJob, TraceSummary } from "../files/traces/types.js";
import { Resources } from "../engine/resources/resources.js";
import { Chance } from "./chance.js";
import { fill } from "./fill.js";
import { atJob, checkSimulateOptions } from "./options.js";
import { Pacer } from "./pacer.js";
import { Replay } from "./replay.js";
import { Stage, toMs } from "./stage.js";
import type { Run, SimulateOptions, SimulationResult } from "./types.js";

/** Runs a trace through the scheduler on a virtual clock, in the calling thread. */
export async function simulate(options: SimulateOptions): Promise<SimulationResult> {
  checkSimulateOptions("the simulation's options", options);
  const { trace, seed, fill: percent } = options;
  options.signal?.throwIfAborted();
  const summary = trace instanceof TraceFile ? await trace.summary({ signal: options.signal }) : undefined;
  if (summary?.hasTimes === false && percent === undefined) {
    throw new FairlotError("INVALID_ARGUMENT", "the trace has no times, so it cannot be replayed; use fill", {
      path: ["trace"],
    });
  }
  const agents = options.agents ?? machineOf(summary, options);
  const chance = new Chance(seed ?? 1);
  const stage = new Stage(options, seed === undefined || percent !== undefined ? agents : chance.shuffled(agents));
  try {
    if (percent === undefined) return await replay(stage, options, summary?.jobs);
    const jobs: TraceJob[] = [];
    for await (const job of trace) {
      options.signal?.throwIfAborted();
      jobs.push(atJob(jobs.length, () => checkTraceJob(job)));
    }
    return await fill(stage, jobs, percent, chance, options);
  } finally {
    stage.scheduler.close();
  }
}

/** A header tells only of processors. Where each container is given a minimum of mem, they come with that much. */
function machineOf(summary: TraceSummary | undefined, { scheduler }: SimulateOptions): NonNullable<Run["agents"]> {
  if (!summary?.agents)
    throw new FairlotError("INVALID_ARGUMENT", "the trace does not describe its machines; give agents", {
      path: ["agents"],
    });
  const leastMem = at("scheduler", () =>
    at("minimumAllocation", () => Resources.parse(scheduler?.minimumAllocation ?? "")),
  ).get("mem");
  return summary.agents.map((agent) => {
    const resources = Resources.parse(agent.resources);
    return { ...agent, resources: resources.add({ mem: resources.get("cpus") * leastMem }) };
  });
}

async function replay(stage: Stage, options: SimulateOptions, length: number | undefined): Promise<SimulationResult> {
  const { trace } = options;
  const sorted = Array.isArray(trace)
    ? trace
        .map((job, index) => ({ index, job: atJob(index, () => checkTraceJob(job)) }))
        .sort((a, b) => a.job.submitSeconds - b.job.submitSeconds)
    : undefined;
  const pacer = new Pacer(options, sorted?.length ?? length);
  const events = new Replay(stage);
  for await (const each of sorted?.map(({ job }) => job) ?? trace) {
    const index = sorted?.[pacer.jobs]?.index ?? pacer.jobs;
    const job = atJob(index, () => checkTraceJob(each));
    const timeMs = toMs(job.submitSeconds);
    if (pacer.jobs++ === 0) stage.beginAt(timeMs);
    if (timeMs < stage.nowMs) {
      const message = `job ${show(job.id)} is submitted before the one that precedes it; sort them, or give an array`;
      throw new FairlotError("INVALID_ARGUMENT", message, { path: ["trace", index, "submitSeconds"] });
    }
    do if (pacer.isDue) await pacer.pause();
    while (events.stepTowards(timeMs));
    atJob(index, () => events.submit(job));
  }
  while (events.stepTowards(Infinity) || events.giveUpOne()) if (pacer.isDue) await pacer.pause();
  await pacer.pause();
  return stage.result();
}
