// schedule(): in each partition the neediest leaf places its first ask that can be placed, again and again.
import { admitBelow } from "./admission.js";
import { byName, get, namesIn } from "./amounts.js";
import { batchOf, masterOf, waitingIn, wantedBy } from "./asks.js";
import { isEntitled, isLate, permits, plan } from "./holds.js";
import { placeBatch } from "./ledger.js";
import { chooseAgent } from "./placement.js";
import { mayUse, pathOf } from "./queues.js";
import { Survey } from "./survey.js";
import { isViable, mayTake } from "./user-limits.js";

/** What the ask wants, and in those same names what another does. */
function beside(ask, other) {
  const [wanted, kept] = [wantedBy(ask), wantedBy(other)];
  return byName(namesIn(wanted), (name) => wanted[name] + get(kept, name));
}

/** Whether it could run on an empty cluster. */
/** Whether the queues from the leaf up have room for the ask, and those above a holder that it outlasts for both. */
function queuesAllow(survey, leaf, ask) {
  const hold = survey.state.holds.get(survey.label);
  const shared = isLate(survey.state, hold, ask) ? pathOf(hold.ask.application.queue) : [];
  return pathOf(leaf).every((branch) =>
    survey.hasRoom(branch, branch.used, shared.includes(branch.queue) ? beside(ask, hold.ask) : wantedBy(ask)),
  );
}

function place(survey, ask) {
  const { state } = survey;
  const hold = state.holds.get(survey.label);
  const isBound = isLate(state, hold, ask);
  const admits = (agent) => {
    if (!isBound || permits(survey, hold, agent, ask.shape)) return true;
    state.note("barred");
    return false;
  };
  const batch = batchOf(ask);
  if (!placeBatch(state, ask, () => chooseAgent(survey, ask, admits))) return false;
  if (hold) hold.overtaken += batch;
  if (hold) state.note(hold.ask === ask ? "holderPlaced" : isBound ? "placedBesideHold" : "backfilled");
  return true;
}

function tryToPlace(survey, leaf, ask) {
  const hold = survey.state.holds.get(survey.label);
  const { queue, user } = ask.application;
  const isRival =
    isLate(survey.state, hold, ask) && hold.ask.application.queue === queue && hold.ask.application.user === user;
  if (isRival && !mayTake(survey, leaf, user, beside(ask, hold.ask))) return false;
  return queuesAllow(survey, leaf, ask) && place(survey, ask);
}

function mayStillHold(survey, ask) {
  const leaf = survey.branchOf(ask.application.queue);
  return (
    mayUse(leaf.queue, survey.label) &&
    isEntitled(survey.state, ask) &&
    isViable(survey, leaf, ask) &&
    mayTake(survey, leaf, ask.application.user, wantedBy(ask)) &&
    survey.hasRoom(leaf, leaf.used, wantedBy(ask))
  );
}

function serveHolder(survey) {
  const { holds } = survey.state;
  const hold = holds.get(survey.label);
  if (!hold) return;
  if (!mayStillHold(survey, hold.ask)) holds.delete(survey.label);
  else if (!tryToPlace(survey, survey.branchOf(hold.ask.application.queue), hold.ask)) plan(survey, hold);
}

/** Places one batch, if it can. */
function serveLeaf(survey, leaf) {
  const { state } = survey;
  // Before the head, the first ask that each limit refuses keeps what it needs of that limit, if it is entitled.
  const keeperOfUser = new Map();
  let keeperOfLeaf;
  let isPastHead = false;
  for (const ask of waitingIn(survey, leaf.queue).flat()) {
    if (!isViable(survey, leaf, ask)) continue;
    const { user } = ask.application;
    const userAllows = (wanted) => mayTake(survey, leaf, user, wanted);
    const leafAllows = (wanted) => survey.hasRoom(leaf, leaf.used, wanted);
    const keepsOut = (keeper, allows) => keeper && isEntitled(state, keeper) && !allows(beside(ask, keeper));
    const mayLead = !isPastHead && !ask.isStrict;
    if (!userAllows(wantedBy(ask))) {
      state.note("userAtLimit");
      if (mayLead && !keeperOfUser.has(user)) keeperOfUser.set(user, ask);
    } else if (!leafAllows(wantedBy(ask))) {
      state.note("queueAtMaximum");
      if (mayLead) keeperOfLeaf ??= ask;
    } else if (keepsOut(keeperOfUser.get(user), userAllows) || keepsOut(keeperOfLeaf, leafAllows)) {
      state.note("keptForEarlier");
    } else if (tryToPlace(survey, leaf, ask)) {
      return true;
    } else if (mayLead) {
      isPastHead = true;
      if (!state.holds.has(survey.label) && isEntitled(state, ask)) plan(survey, { ask, overtaken: 0 });
    }
  }
  return false;
}

/** A leaf that can place nothing sits out the rest of the pass, unless the hold ends. */
function runPass(state, label) {
  const before = state.placed.length;
  serveHolder(new Survey(state, label));
  const stalled = new Set();
  const serveNeediest = (survey) => {
    for (const leaf of survey.leavesInOrder(({ queue }) => mayUse(queue, label) && !stalled.has(queue))) {
      const wasHeld = state.holds.has(label);
      if (serveLeaf(survey, leaf)) {
        if (wasHeld && !state.holds.has(label)) stalled.clear();
        return true;
      }
      stalled.add(leaf.queue);
    }
    return false;
  };
  while (serveNeediest(new Survey(state, label)));
  // What was placed may have ended the hold, or left other agents nearer to empty.
  const hold = state.holds.get(label);
  if (!hold || state.placed.length === before) return;
  if (hold.heldSlots || !mayStillHold(new Survey(state, label), hold.ask)) runPass(state, label);
}

/** Borrowers meet no user limit, and under Hadoop's calculators no maximum either. */
function lendOnce(state, label) {
  const [survey, home] = [new Survey(state, label), new Survey(state, "")];
  for (const leaf of survey.leavesInOrder(() => true)) {
    for (const ask of waitingIn(home, leaf.queue).flat()) {
      if (ask.isMaster || (state.settings.isExact && !queuesAllow(survey, leaf, ask))) continue;
      if (place(survey, ask)) return true;
    }
  }
  return false;
}

function lend(state, label) {
  if (state.holds.has(label)) plan(new Survey(state, label), state.holds.get(label));
  while (lendOnce(state, label)) state.note("lent");
}

const freesAsksElsewhere = ({ ask: master }) =>
  master === masterOf(master.application) &&
  master.application.asks.some((ask) => ask.count > 0 && ask.partition !== master.partition);

export function schedule(state) {
  const inUse = [...state.agents.values()].map((agent) => agent.partition);
  const labels = [...new Set([...inUse, ...state.holds.keys()])].sort();
  for (;;) {
    const beforePasses = state.placed.length;
    for (const label of labels) runPass(state, label);
    if (state.placed.slice(beforePasses).some(freesAsksElsewhere)) continue;
    const beforeLending = state.placed.length;
    for (const label of labels) if (state.settings.sharedPartitions.includes(label)) lend(state, label);
    // An ask that has borrowed may have been what kept others waiting at home.
    if (state.placed.length > beforeLending) continue;
    const pending = [...state.applications.values()].filter(({ isActive }) => !isActive);
    admitBelow(state, state.root);
    if (!pending.some(({ isActive }) => isActive)) return;
  }
}
