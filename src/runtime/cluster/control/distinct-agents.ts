import { Resources, type ResourcesInput } from "../../../engine/resources/resources.js";
import type { Ask } from "../../../engine/scheduler/types.js";
import { SEAT } from "../job-request.js";
import type { LeaderScheduler } from "../job-scheduler.js";

/** Far more than the jobs that a leader can hold. */
const SEATS = 2 ** 24;
const ALL_SEATS = Resources.parse({ [SEAT]: `[0-${SEATS - 1}]` });
/** No job takes this one. */
const SPARE_SEAT = SEATS - 1;

/** For a job that is only supposed, on a fork. */
export function withSpareSeat(ask: Ask): Ask {
  return seated(ask, SPARE_SEAT);
}

function seated<Wanted extends { resources?: ResourcesInput | undefined }>(wanted: Wanted, seat: number): Wanted {
  return { ...wanted, resources: Resources.parse(wanted.resources ?? "").add({ [SEAT]: `[${seat}-${seat}]` }) };
}

/**
 * Keeps a job's containers on distinct agents. Every agent has the same range of seats, and each container of such a
 * job takes the job's own, so no agent has room for two. Queues do not count ranges, and no seat leaves the scheduler.
 */
export function withDistinctAgents(scheduler: LeaderScheduler, isSpread: (jobId: string) => boolean): LeaderScheduler {
  const seats = new Map<string, number>();
  const taken = new Set<number>();
  let next = 0;

  const withAll = (resources: ResourcesInput): Resources => ALL_SEATS.add(resources);
  const withSeat = <Wanted extends { resources?: ResourcesInput | undefined }>(
    jobId: string,
    wanted: Wanted,
  ): Wanted => {
    if (!isSpread(jobId)) return wanted;
    while (taken.has(next)) next = (next + 1) % SPARE_SEAT;
    const seat = seats.get(jobId) ?? next;
    seats.set(jobId, seat);
    taken.add(seat);
    return seated(wanted, seat);
  };
  const withoutSeat = <Given extends { applicationId: string; resources: Resources }>(given: Given): Given =>
    seats.has(given.applicationId) ? { ...given, resources: given.resources.subtract(ALL_SEATS) } : given;

  return {
    ...scheduler,
    addAgent: (agent) => scheduler.addAgent({ ...agent, resources: withAll(agent.resources) }),
    updateAgent: (id, update) =>
      scheduler.updateAgent(
        id,
        update.resources === undefined ? update : { ...update, resources: withAll(update.resources) },
      ),
    agents: () => scheduler.agents().map((agent) => ({ ...agent, total: agent.total.subtract(ALL_SEATS) })),
    ask: (id, asks, options) =>
      scheduler.ask(
        id,
        asks.map((ask) => withSeat(id, ask)),
        options,
      ),
    adopt: (container) => withoutSeat(scheduler.adopt(withSeat(container.applicationId, container))),
    finish(id) {
      taken.delete(seats.get(id) ?? NaN);
      seats.delete(id);
      return scheduler.finish(id);
    },
    schedule() {
      const decisions = scheduler.schedule();
      return seats.size === 0 ? decisions : { ...decisions, placed: decisions.placed.map(withoutSeat) };
    },
  };
}
