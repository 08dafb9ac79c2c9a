// Gives an application another leaf or another priority, with all that it holds and all that is kept for it.
import { Application } from "../state/application";
import { Branch } from "../state/branch";
import { Container } from "../state/container";
import { defaultPartition } from "../state/partition";
import { Claim, Hold, Plan } from "../state/plan";
import { Queue } from "../state/queue";
import { countInQueue } from "./ledger";
import { activate, joinQueue, leaveQueue, setAside } from "./lifecycle";
import { chargeClaim, dropHold, plansOf } from "./plans";

/** One that runs, or that room is kept for, stays active. Any other is left for the caller to admit. */
export function move(application: Application, queue: Queue, priority: i32): void {
  const isMoving = queue !== application.queue;
  const holdings = application.addHoldingsTo(new Array<Container>(0));
  const plans = plansOf(application);
  const staysActive = application.isActive && (!isMoving || holdings.length + plans.length > 0);
  setAside(application);
  // A victim ranks by its priority too, so all is counted anew even within a leaf.
  countAll(holdings, plans, -1);
  application.priority = priority;
  if (isMoving) {
    const leaf = defaultPartition.branchOf(queue);
    leaveQueue(application);
    application.queue = queue;
    application.user = leaf.users.enter(application.user.name, leaf);
    joinQueue(application);
  }
  countAll(holdings, plans, 1);
  for (let i = 0; i < plans.length; i++) {
    if (plans[i] instanceof Hold && !mayKeep(changetype<Hold>(plans[i]), isMoving))
      dropHold(changetype<Hold>(plans[i]));
  }
  if (staysActive) activate(application);
}

function countAll(holdings: Array<Container>, plans: Array<Plan>, sign: i32): void {
  for (let i = 0; i < holdings.length; i++) countInQueue(holdings[i], sign);
  for (let i = 0; i < plans.length; i++) {
    plans[i].leaf = plans[i].unit.leaf;
    if (plans[i] instanceof Hold) listHold(changetype<Hold>(plans[i]), sign);
    else chargeClaim(changetype<Claim>(plans[i]), sign);
  }
}

/** It keeps its seniority. */
function listHold(hold: Hold, sign: i32): void {
  for (let branch: Branch | null = hold.leaf; branch !== null; branch = branch.above) {
    const holds = branch.holds;
    if (sign < 0) {
      holds.splice(holds.indexOf(hold), 1);
      continue;
    }
    let place = holds.push(hold) - 1;
    for (; place > 0 && holds[place - 1].serial > hold.serial; place--) holds[place] = holds[place - 1];
    holds[place] = hold;
  }
}

/** A newcomer displaces no hold of its new leaf or user, and none stands while a higher priority waits in a fifo leaf. */
function mayKeep(hold: Hold, isNewcomer: bool): bool {
  const application = hold.unit.application;
  const leaf = hold.leaf;
  for (let i = 0; isNewcomer && i < leaf.holds.length; i++) {
    const other = leaf.holds[i].unit.application;
    const yields = leaf.isFair ? other.user !== application.user : other.priority < application.priority;
    if (other !== application && !yields) return false;
  }
  const others = application.queue.applications;
  for (let i = 0; !leaf.isFair && i < others.length; i++) {
    const other = others.at(i);
    if (!other.isActive || other.priority <= application.priority) continue;
    for (let j = 0; j < other.asks.length; j++)
      if (other.asks.at(j).count > 0 && other.asks.at(j).partition === hold.partition) return false;
  }
  return true;
}
