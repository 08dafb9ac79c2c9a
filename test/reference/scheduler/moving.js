// Another leaf or another priority for an application. All that it holds is worked out from its queue anyway.
import { fail } from "../errors.js";
import { activate } from "./admission.js";
import { without } from "./amounts.js";
import { isFair } from "./history.js";
import { enterLeaf, leaveLeaf } from "./made-leaves.js";
import { dropPlans } from "./plans.js";
import { largestAsk, mayUse } from "./queues.js";

export function checkAllowed(settings, queue, { partition, shape }) {
  if (!mayUse(queue, partition)) fail("INVALID_QUEUE", `${partition} is closed to ${queue.path}`);
  const largest = largestAsk(settings, queue);
  if (Object.entries(shape.size).some(([name, amount]) => amount > (largest[name] ?? Infinity)))
    fail("INVALID_RESOURCES", `an ask is too large for ${queue.path}`);
}

export function move(state, application, queue, priority) {
  const from = application.queue;
  const isOwn = ({ unit }) => unit.application === application;
  const plans = [...state.histories.values()].flatMap(({ holds, claims }) => [...holds, ...claims]);
  const runs = application.asks.some((ask) => ask.running.size + ask.reservations.length > 0);
  const staysActive = application.isActive && (queue === from || runs || plans.some(isOwn));
  Object.assign(application, { queue, priority, isActive: false });
  if (queue !== from) {
    enterLeaf(state, queue);
    from.applications = without(from.applications, application);
    queue.applications = [...queue.applications, application].sort((a, b) => a.serial - b.serial);
    leaveLeaf(state, from);
    if (runs) state.note("movedRunning");
    if (plans.some(isOwn)) state.note("movedWithPlan");
  }
  const isInTheWay = (other) => (isFair(queue) ? other.user === application.user : other.priority >= priority);
  const meetsHolder = (label) =>
    state.histories
      .get(label)
      .holds.some((hold) => !isOwn(hold) && hold.unit.application.queue === queue && isInTheWay(hold.unit.application));
  const isOutranked = (label) =>
    queue.applications.some(
      (other) =>
        other.isActive &&
        other.priority > priority &&
        other.asks.some((ask) => ask.count > 0 && ask.partition === label),
    );
  dropPlans(state, (plan) => {
    if (!isOwn(plan) || plan.victims) return false;
    return (queue !== from && meetsHolder(plan.label)) || (!isFair(queue) && isOutranked(plan.label));
  });
  if (staysActive) activate(state, application);
}
