// The room that a partition keeps for one waiting ask. A hold is { ask, overtaken, startsAt, heldSlots }.
import { Room, isOpenTo } from "./agents.js";
import { COMMON, UNIT, get, namesIn, sortedBy } from "./amounts.js";
import { batchOf } from "./asks.js";
import { pickGpus } from "./placement.js";

export function isEntitled({ settings, now }, ask) {
  if (ask.isStrict) return false;
  return settings.backfill || ask.isGang || now - ask.waitingSince >= settings.holdAfterSeconds * 1000;
}

const roomAt = (agent, time) =>
  Room.of(
    agent.total,
    agent.containers.filter(({ endsAt }) => endsAt > time),
  );

function slotsAt({ agents, settings }, shape, time) {
  const open = agents.filter((agent) => isOpenTo(agent, shape));
  return open.reduce((slots, agent) => slots + roomAt(agent, time).slotsFor(settings, shape), 0);
}

function startByEstimates(survey, ask) {
  const { now } = survey.state;
  const ends = survey.agents.flatMap((agent) => agent.containers.map(({ endsAt }) => endsAt));
  const times = [now, ...new Set(ends.filter((time) => time > now && time < Infinity))].sort((a, b) => a - b);
  return times.find((time) => slotsAt(survey, ask.shape, time) >= batchOf(ask));
}

/** Slots by agent, on those that are nearest to empty. Masters are not waited for. */
function slotsByDraining({ agents, settings }, ask, overtaken) {
  const needed = COMMON.filter((name) => ask.shape.size[name] > 0 && settings.needsFree(name));
  const loadOf = ({ total, room }) =>
    Math.max(0, ...needed.map((name) => (total[name] > 0 ? (total[name] - room.free[name]) / total[name] : 0)));
  const wanted = batchOf(ask) * (1 + Math.floor(overtaken / agents.length));
  const held = new Map();
  let slots = 0;
  for (const agent of sortedBy(
    agents.filter((each) => isOpenTo(each, ask.shape)),
    (each) => [loadOf(each)],
  )) {
    const drained = Room.of(
      agent.total,
      agent.containers.filter((container) => container.ask.isMaster),
    );
    const here = Math.min(drained.slotsFor(settings, ask.shape), wanted - slots);
    if (here > 0) held.set(agent, here);
    slots += here;
  }
  return slots >= batchOf(ask) ? held : undefined;
}

/** Makes the ask the holder, with a new plan. There is none afterwards if no end of containers could make it fit. */
export function plan(survey, { ask, overtaken }) {
  const { holds } = survey.state;
  const startsAt = survey.settings.backfill ? startByEstimates(survey, ask) : undefined;
  const heldSlots = startsAt === undefined ? slotsByDraining(survey, ask, overtaken) : undefined;
  if (startsAt === undefined && !heldSlots) holds.delete(survey.label);
  else holds.set(survey.label, { ask, overtaken, startsAt: startsAt ?? -Infinity, heldSlots });
}

/** Whether the ask would outlast the start of another that holds. */
export const isLate = ({ now }, hold, ask) => !!hold && hold.ask !== ask && now + ask.estimateMs > hold.startsAt;

const hasRareNames = ({ size }) => namesIn(size).some((name) => !COMMON.includes(name));

function leavesEnough(settings, { room }, shape, held, slots) {
  if (hasRareNames(shape) && hasRareNames(held)) return false;
  const contested = COMMON.filter((name) => shape.size[name] > 0 && held.size[name] > 0 && settings.needsFree(name));
  if (contested.some((name) => get(room.free, name) - shape.size[name] < slots * held.size[name])) return false;
  const cards = ({ size }) => Math.ceil(size.gpus / UNIT);
  return !contested.includes("gpus") || room.idleGpus.length >= cards(shape) + slots * cards(held);
}

/** Whether a late container may go on an agent that has room for it. */
export function permits(survey, { ask, startsAt, heldSlots }, agent, shape) {
  const { settings, state } = survey;
  if (!isOpenTo(agent, ask.shape)) return true;
  if (heldSlots) return !heldSlots.has(agent) || leavesEnough(settings, agent, shape, ask.shape, heldSlots.get(agent));
  const future = roomAt(agent, startsAt);
  const after = future.with(shape, pickGpus(state, agent, shape));
  const lost = future.slotsFor(settings, ask.shape) - after.slotsFor(settings, ask.shape);
  return slotsAt(survey, ask.shape, startsAt) - lost >= batchOf(ask);
}
