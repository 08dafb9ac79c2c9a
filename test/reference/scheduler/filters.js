// Whether limits let a unit start, and which agents may take its containers.
import { Room, emptied, isOpenTo } from "./agents.js";
import { byName, get, namesIn, plus, sum } from "./amounts.js";
import { OFF_SWITCH, batchOf, localityOf, masterOf, wantedBy } from "./asks.js";
import { mayUse, pathOf } from "./queues.js";
import { hasMaster } from "./units.js";
import { capOf, mayTake } from "./user-limits.js";

/** What the unit wants, and in those same names what the holds keep. */
function beside({ wanted }, holds) {
  const kept = sum(holds.map(({ unit }) => unit.wanted));
  return byName(namesIn(wanted), (name) => wanted[name] + get(kept, name));
}

export const isUnder = ({ queue }, branch) => pathOf(queue).includes(branch.queue);

function maximumRefuses(survey, unit, view) {
  const path = pathOf(survey.branchOf(unit.application.queue));
  const full = path.find((branch) => !survey.hasRoom(branch, view.usedBy(branch), unit.wanted));
  if (full) return { limit: full.queue.path, full };
  const holdsUnder = (branch) => view.holds.filter((hold) => isUnder(hold.unit.application, branch));
  const kept = path.find((branch) => !survey.hasRoom(branch, view.usedBy(branch), beside(unit, holdsUnder(branch))));
  return kept && { limit: kept.queue.path };
}

export const userLimitOf = ({ queue, user }) => `the limit of ${user} in ${queue.path}`;

function userLimitRefuses(survey, unit, view) {
  const { application, wanted } = unit;
  const { isExact, staysWithin } = survey.settings;
  const leaf = survey.branchOf(application.queue);
  const limit = userLimitOf(application);
  const own = view.holds.filter((hold) => userLimitOf(hold.unit.application) === limit);
  const passes = view.isFuture
    ? !isExact || staysWithin(view.usedByUserOf(application), wanted, capOf(survey, leaf, application.user))
    : mayTake(survey, leaf, application.user, beside(unit, own));
  return !passes && { limit, isUsers: true };
}

export const isRunningMaster = ({ ask, id }) => id !== undefined && ask === masterOf(ask.application);

const sizeOf = (containers) => sum(containers.map(({ shape }) => shape.size));

/** Masters that have asked for nothing else may together hold half of the partition. */
function bareMastersRefuse(survey, { application, wanted }) {
  const isBare = ({ asks }) => asks.length === 1;
  if (!isBare(application) || application.queue.maxMasterPercent < Infinity) return false;
  const running = survey.agents.flatMap(({ containers }) => containers.filter(isRunningMaster));
  const held = sizeOf(running.filter(({ ask }) => isBare(ask.application)));
  const half = byName(survey.settings.countedIn(survey.total), (name) => survey.total[name] / 2);
  return namesIn(held).length > 0 && !survey.settings.staysWithin(held, wanted, half) && {};
}

/** Its asks in the partition that wait and have nothing running, but for those of the unit. */
function laterAsks({ state, label }, application, parts = []) {
  const runs = (ask) => [...state.containers.values()].some((container) => container.ask === ask);
  return application.asks.filter(
    (ask) => ask.count > 0 && ask.partition === label && !runs(ask) && !parts.some((part) => part.ask === ask),
  );
}

/** A master whose application has yet to start an ask cannot be waited for, since that ask may wait for this one. */
const mastersInTheWay = (survey, agent) =>
  agent.containers.filter((each) => isRunningMaster(each) && laterAsks(survey, each.ask.application).length > 0);

function laterWorkRefuses(survey, { lead, application, parts }) {
  const later = laterAsks(survey, application, parts).map(wantedBy);
  const masters = later.length > 0 ? survey.agents.flatMap((agent) => mastersInTheWay(survey, agent)) : [];
  const isCrowded = (branch) => {
    const held = plus(sizeOf(masters.filter(({ ask }) => isUnder(ask.application, branch))), lead.shape.size);
    return later.some((wanted) => survey.hasRoom(branch, {}, wanted) && !survey.hasRoom(branch, held, wanted));
  };
  return pathOf(survey.branchOf(application.queue)).some(isCrowded) && {};
}

/** Falsy if limits allow the unit. A refusal has a `limit` if a hold could keep that. */
export function refusalOf(survey, unit, view) {
  if (unit.lead.partition !== survey.label) return maximumRefuses(survey, unit, view);
  if (!mayUse(unit.application.queue, survey.label)) return {};
  const isMaster = hasMaster(unit) && !view.isFuture;
  return (
    (isMaster && (bareMastersRefuse(survey, unit) || laterWorkRefuses(survey, unit))) ||
    userLimitRefuses(survey, unit, view) ||
    maximumRefuses(survey, unit, view)
  );
}

/** Whether each later ask that fits the empty cluster would fit beside the masters, with this one on the agent. */
function leavesRoomForWork(survey, { lead, application, parts }, agent) {
  return laterAsks(survey, application, parts).every((ask) => {
    const open = survey.agents.filter((each) => isOpenTo(each, ask.shape));
    const fitsIn = (roomOn) =>
      open.reduce((slots, each) => slots + roomOn(each).slotsFor(survey.settings, ask.shape), 0) >= batchOf(ask);
    const besideMasters = (each) => Room.of(each.total, mastersInTheWay(survey, each));
    return (
      !fitsIn(emptied) ||
      fitsIn((each) => (each === agent ? besideMasters(each).keeping(lead.shape) : besideMasters(each)))
    );
  });
}

/** Whether the ask may go to the agent, room apart. `isEventual` leaves out what depends on who runs now. */
export function admits(survey, unit, ask, agent, isEventual = false) {
  if (!isOpenTo(agent, ask.shape) || (ask.isStrict && localityOf(ask, agent) === OFF_SWITCH)) return false;
  return isEventual || ask !== unit.lead || !hasMaster(unit) || leavesRoomForWork(survey, unit, agent);
}
