// Where containers and reservations begin and end, and asks change.
import { setContainers } from "./agents.js";
import { minus, plus, sum } from "./amounts.js";
import { batchOf, countPreferred, isWaiting, keyOf, localityOf, masterOf } from "./asks.js";
import { pickGpus } from "./placement.js";
import { usedIn } from "./survey.js";

function charge({ application }, { partition }, change, size) {
  application.used.set(partition, change(usedIn(application, partition), size));
}

export function enter(state, container) {
  state.containers.set(container.id, container);
  charge(container.ask, container.agent, plus, container.shape.size);
}

export function end(state, container) {
  const { agent } = container;
  state.containers.delete(container.id);
  setContainers(
    agent,
    agent.containers.filter((each) => each !== container),
  );
  charge(container.ask, agent, minus, container.shape.size);
}

export function reserve(ask, agent) {
  agent.reservation = { ask, agent, size: ask.shape.size };
  ask.reservations.push(agent.reservation);
  charge(ask, agent, plus, ask.shape.size);
}

export function unreserve(reservation) {
  if (!reservation) return;
  const { ask, agent, size } = reservation;
  agent.reservation = null;
  ask.reservations = ask.reservations.filter((each) => each !== reservation);
  charge(ask, agent, minus, size);
}

/** Places the ask's whole batch, each container on the agent that `choose` returns, or changes nothing. */
export function placeBatch(state, ask, choose, localityOn = (agent) => localityOf(ask, agent)) {
  const { shape } = ask;
  const drafts = [];
  for (let agent; drafts.length < batchOf(ask) && (agent = choose());) {
    const [gpuIndices, locality] = [pickGpus(state, agent, shape), localityOn(agent)];
    drafts.push({ ask, shape, agent, gpuIndices, locality, endsAt: state.now + ask.estimateMs });
    setContainers(agent, [...agent.containers, drafts.at(-1)]);
    countPreferred(ask, agent, locality, -1);
  }
  if (drafts.length < batchOf(ask)) {
    for (const { agent, locality } of drafts) {
      setContainers(agent, agent.containers.slice(0, -1));
      countPreferred(ask, agent, locality, 1);
    }
    return false;
  }
  for (const container of drafts) {
    container.id = ++state.lastId;
    enter(state, container);
    state.placed.push(container);
  }
  ask.count -= drafts.length;
  ask.waitingSince = state.now;
  ask.application.lastId = state.lastId;
  if (state.holds.get(ask.partition)?.ask === ask) state.holds.delete(ask.partition);
  if (ask === masterOf(ask.application)) announce(state, ask.application.asks);
  return true;
}

/** A hold ends when its ask no longer waits there, or when one that outranks it comes to wait in the same leaf. */
export function announce(state, asks) {
  for (const [label, { ask: holder }] of state.holds) {
    const { queue, priority } = holder.application;
    const outranks = (ask) =>
      ask.partition === label &&
      isWaiting(ask) &&
      ask.application.queue === queue &&
      ask.application.priority > priority;
    if (!isWaiting(holder) || holder.partition !== label || (queue.order === "fifo" && asks.some(outranks))) {
      state.holds.delete(label);
    }
  }
}

/** Makes or replaces the ask that the terms name. */
export function applyTerms(state, application, terms, isAdded) {
  const master = masterOf(application);
  let ask = application.asks.find(({ id }) => id === terms.id);
  if (!ask) {
    ask = { ...terms, application, count: 0, agents: {}, racks: {} };
    application.asks.push(Object.assign(ask, { reservations: [], opportunities: 0, retries: 0, attempts: 0 }));
  }
  const isSame = ["partition", "isGang", "isMaster", "isStrict"].every((key) => ask[key] === terms[key]);
  if (!isSame || keyOf(ask.shape) !== keyOf(terms.shape)) for (const each of ask.reservations) unreserve(each);

  const before = ask.count;
  if (before === 0) ask.waitingSince = state.now;
  const added = {
    count: before + terms.count,
    agents: sum([ask.agents, terms.agents]),
    racks: sum([ask.racks, terms.racks]),
  };
  Object.assign(ask, terms, isAdded ? added : {});
  if (ask.isMaster) ask.count = Math.min(ask.count, 1);
  if (state.settings.placement === "least-fragmentation" && ask.count > before) {
    state.workload.note(ask.shape, ask.count - before);
  }
  announce(state, ask === master || ask === masterOf(application) ? application.asks : [ask]);
  return ask;
}
