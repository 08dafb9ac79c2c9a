import { simulate } from "fairlot/simulate";

/** A gang of that many containers of one cpu, whose estimate is exact. */
export function job(id, submitSeconds, durationSeconds, count = 1, { queue, user, ...ask } = {}) {
  const asks = [{ resources: "cpus:1", count, gang: true, estimateSeconds: durationSeconds, ...ask }];
  return { id, submitSeconds, durationSeconds, queue, user, asks };
}

export function machine(cpus) {
  return [{ id: "machine", resources: { cpus } }];
}

/** The result, with each job's outcome and its `[start, end]` by id. */
export async function replay(cpus, trace, scheduler, options) {
  const outcomes = {};
  const onJob = (outcome) => (outcomes[outcome.id] = outcome);
  const result = await simulate({ scheduler, agents: machine(cpus), trace, onJob, ...options });
  const spans = Object.values(outcomes).map(({ id, startSeconds, endSeconds }) => [id, [startSeconds, endSeconds]]);
  return { ...result, outcomes, spans: Object.fromEntries(spans) };
}
