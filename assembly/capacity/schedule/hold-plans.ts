// The two ways to find where a waiting ask will fit. Both leave their result in `futures`.
import { LANES } from "../../../src/kernel/protocol";
import { Deadlines } from "../../collections/deadlines";
import { List } from "../../collections/list";
import { futures } from "../agents/futures";
import { QueueAgent } from "../agents/queue-agent";
import { Gate } from "../placement/gate";
import { settings } from "../settings";
import { Ask } from "../work/ask";
import { Container } from "../work/container";
import { Shape } from "../work/shape";
import { drainedOf, emptied } from "../agents/emptied";

/** EASY backfill's shadow: a time, and how many containers of the shape will fit by then. */
class Shadow extends Gate {
  time: f64 = 0;
  slots: f64 = 0;

  admits(agent: QueueAgent, shape: Shape): bool {
    this.slots += agent.space.slotsFor(shape);
    return false;
  }
}

export const shadow = new Shadow();

const ended = new List<Container>();

/** Ends containers by their estimates until the ask fits. One that is overdue is expected to end now. */
export function planByEstimates(ask: Ask, endings: Deadlines<Container>, now: f64): bool {
  const shape = ask.shape;
  shadow.time = now;
  shadow.slots = 0;
  ask.partition.index.find(shape, shadow);
  while (endings.size > 0 && (shadow.slots < ask.batch || endings.soonest <= shadow.time)) {
    const container = endings.at(0);
    endings.remove(container);
    ended.push(container);
    if (!container.agent.isOpenTo(shape)) continue;
    const future = futures.of(container.agent);
    shadow.time = max(shadow.time, container.endsAt);
    shadow.slots -= future.slotsFor(shape);
    future.giveBack(container.shape, container.gpuIndices);
    shadow.slots += future.slotsFor(shape);
  }
  for (; ended.length > 0; ended.pop()) endings.add(ended.at(ended.length - 1), ended.at(ended.length - 1).endsAt);
  return shadow.slots >= ask.batch;
}

/** An agent that could be drained. */
class Choice {
  constructor(
    readonly agent: QueueAgent,
    readonly load: f64,
    readonly slots: f64,
  ) {}

  precedes(load: f64, agent: QueueAgent): bool {
    return this.load === load ? this.agent.serial < agent.serial : this.load < load;
  }
}

/** Holds that many slots on the agents that are nearest to empty. They only get emptier, so the ask comes to fit. */
export function planByDraining(ask: Ask, wanted: f64): bool {
  const shape = ask.shape;
  const agents = ask.partition.agents;
  const chosen = new Array<Choice>(0);
  let slots: f64 = 0;
  for (let i = 0; i < agents.length; i++) {
    const agent = agents.at(i);
    const load = loadFor(agent, shape);
    if (slots >= wanted && chosen[chosen.length - 1].precedes(load, agent)) continue;
    if (!agent.isOpenTo(shape) || !emptied(agent).fits(shape)) continue;
    const choice = new Choice(agent, load, drainedOf(agent).slotsFor(shape));
    if (choice.slots === 0) continue;
    let place = chosen.push(choice) - 1;
    for (; place > 0 && !chosen[place - 1].precedes(load, agent); place--) chosen[place] = chosen[place - 1];
    chosen[place] = choice;
    slots += choice.slots;
    while (slots - chosen[chosen.length - 1].slots >= wanted) slots -= chosen.pop().slots;
  }
  if (slots < ask.batch) return false;
  for (let i = 0, left = wanted; i < chosen.length; left -= chosen[i++].slots) {
    futures.of(chosen[i].agent);
    chosen[i].agent.heldSlots = min(chosen[i].slots, left);
  }
  return true;
}

/** The largest part that is used of any lane that the shape needs. */
function loadFor(agent: QueueAgent, shape: Shape): f64 {
  let load: f64 = 0;
  for (let name = 0; name < LANES; name++) {
    const total = agent.total.lane(name);
    if (total === 0 || shape.bundle.lane(name) === 0 || !settings.needsFree(name)) continue;
    load = max(load, (total - agent.free.lane(name)) / total);
  }
  return load;
}
