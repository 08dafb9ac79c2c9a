// Which agent and which GPUs a container gets.
import { isOpenTo } from "./agents.js";
import { COMMON, UNIT, byName, compareLists, get, namesIn, sortedBy } from "./amounts.js";
import { NODE, OFF_SWITCH, RACK, localityOf } from "./asks.js";

export function pickGpus({ settings, workload }, agent, shape) {
  const { gpus } = agent.room;
  if (shape.share === 0) return shape.size.gpus > 0 ? agent.room.idleGpus.slice(0, shape.size.gpus / UNIT) : [];
  const isScored = settings.placement === "least-fragmentation";
  const roomy = [...gpus.keys()].filter((index) => gpus[index] >= shape.share);
  return sortedBy(roomy, (index) => [isScored ? -workload.scoreOf(agent, shape, [index]) : 0, gpus[index]]).slice(0, 1);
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
  return (agent) => [-state.workload.scoreOf(agent, shape, pickGpus(state, agent, shape)), leftover(agent)];
}

/** The best locality, then the best by the placement, then the first to have joined. */
export function chooseAgent(survey, ask, admits) {
  const rankOf = rankingFor(survey, ask.shape);
  let best;
  for (const agent of survey.agents) {
    if (!isOpenTo(agent, ask.shape) || agent.room.slotsFor(survey.settings, ask.shape) === 0) continue;
    const locality = localityOf(ask, agent);
    if ((ask.isStrict && locality === OFF_SWITCH) || !admits(agent)) continue;
    const rank = [[NODE, RACK, OFF_SWITCH].indexOf(locality), ...rankOf(agent)];
    if (!best || compareLists(rank, best.rank) < 0) best = { agent, rank };
  }
  return best?.agent;
}
