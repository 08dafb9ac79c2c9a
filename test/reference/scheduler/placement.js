// Which agent and which GPUs a container gets.
import { COMMON, byName, compareLists, get, namesIn, sortedBy } from "./amounts.js";
import { NODE, OFF_SWITCH, RACK, localityOf } from "./asks.js";

export function pickGpus({ settings, workload }, agent, shape, room = agent.room) {
  if (shape.share === 0 || settings.placement !== "least-fragmentation") return room.pickGpus(shape);
  const roomy = [...room.gpus.keys()].filter((index) => room.gpus[index] >= shape.share);
  return sortedBy(roomy, (index) => [-workload.scoreOf(agent, shape, [index], room), room.gpus[index]]).slice(0, 1);
}

function loadOf(settings, { total, used }) {
  return Math.max(
    0,
    ...namesIn(total)
      .filter(settings.needsFree)
      .map((name) => get(used, name) / total[name]),
  );
}

function leftoverOf(settings, { free }, largest) {
  let leftover = 0;
  for (const name of namesIn(largest).filter(settings.needsFree)) {
    const isMinor = largest.gpus > 0 && (name === "mem" || name === "disk");
    leftover += get(free, name) / largest[name] / (isMinor ? 64 : 1);
  }
  return leftover;
}

function rankingFor({ state, settings, agents }, shape) {
  if (settings.placement === "spread") return (agent) => [loadOf(settings, agent.room)];
  const largest = byName(COMMON, (name) => agents.reduce((most, { total }) => Math.max(most, get(total, name)), 0));
  const leftover = (agent) => leftoverOf(settings, agent.room, largest);
  if (settings.placement === "best-fit") return (agent) => [leftover(agent)];
  // A claim may go where the shape does not fit yet, which has no score.
  const scoreOf = (agent) =>
    agent.room.fits(settings, shape) ? state.workload.scoreOf(agent, shape, pickGpus(state, agent, shape)) : -1;
  return (agent) => [-scoreOf(agent), leftover(agent)];
}

/** The best locality, then the best by the placement, then the first to have joined. */
export function chooseAgent(survey, ask, admits) {
  const rankOf = rankingFor(survey, ask.shape);
  let best;
  for (const agent of survey.agents) {
    if (!admits(agent)) continue;
    const locality = localityOf(ask, agent);
    const rank = [[NODE, RACK, OFF_SWITCH].indexOf(locality), ...rankOf(agent)];
    if (!best || compareLists(rank, best.rank) < 0) best = { agent, rank };
  }
  return best?.agent;
}
