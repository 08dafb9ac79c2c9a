// Short words for agents, queues, asks and loads.
import { MINUTE } from "./timeline.js";

export const several = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const machines = (count, more = {}) => several(count, () => ({ cpus: 64, gpus: 8, ...more }));

export const equalQueues = (...names) => Object.fromEntries(names.map((name) => [name, {}]));

export const gpus = (amount, count = 1) => ({ resources: { gpus: amount }, count });

export const cpus = (amount, count = 1) => ({ resources: { cpus: amount }, count });

export const shares = (gpuShare, count = 1) => ({ resources: { cpus: 0.1 }, gpuShare, count });

export const gang = (ask) => ({ ...ask, gang: true });

export const master = (amount = 1) => ({ ...cpus(amount), master: true });

export const pinned = (agentId, ask) => ({
  ...ask,
  prefer: { agents: { [agentId]: ask.count } },
  relaxLocality: false,
});

/** Uneven, so that containers do not all end at one time and leave the cluster empty. */
export const about = (dice, minutes) => dice.between(minutes * MINUTE * 0.5, minutes * MINUTE * 1.5);

/** Keeps jobs like this one waiting, each to run for about `minutes`. Returns a function that stops that. */
export const keepBusy = (cluster, dice, { minutes = 60, depth = 2, ...job }) =>
  cluster.keepWaiting(depth, () => ({ ...job, seconds: about(dice, minutes) }));
