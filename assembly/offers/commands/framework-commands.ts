import { NONE, Status } from "../../../src/engine/kernel/protocol";
import { answer } from "../../wire/answers";
import { readKey } from "../../wire/codec";
import { input } from "../../wire/words";
import { Floor } from "../floor";
import { Framework, Subscription, frameworks } from "../framework";
import { losses } from "../holdings";
import { refusals } from "../refusals";
import { lowestFloors, roles, rootRole } from "../role";
import { waitingAgents } from "../waiting-agents";
import { knownFramework, subscribed } from "./look-ups";

export function addFramework(): void {
  const slot = input.int();
  if (frameworks.find(slot) !== null) return answer(Status.DuplicateId);
  const framework = new Framework(slot, readKey());
  frameworks.set(slot, framework);
  readDescription(framework);
  answer(Status.Ok);
}

export function updateFramework(): void {
  const framework = knownFramework(input.int());
  if (framework === null) return;
  const before = framework.subscriptions.values();
  for (let i = 0; i < before.length; i++) before[i].subscribed = false;
  // New roles come before old ones go, so that a role above both keeps its count.
  readDescription(framework);
  for (let i = 0; i < before.length; i++) if (!before[i].subscribed) drop(before[i], false);
  losses.report();
}

export function removeFramework(): void {
  const framework = knownFramework(input.int());
  if (framework === null) return;
  const subscriptions = framework.subscriptions.values();
  for (let i = 0; i < subscriptions.length; i++) drop(subscriptions[i], true);
  frameworks.remove(framework.slot);
  losses.report();
}

export function deactivateFramework(): void {
  const framework = knownFramework(input.int());
  if (framework === null) return;
  framework.active = false;
  const subscriptions = framework.subscriptions.values();
  for (let i = 0; i < subscriptions.length; i++) withdraw(subscriptions[i], false);
  losses.report();
}

export function activateFramework(): void {
  const framework = knownFramework(input.int());
  if (framework === null) return;
  framework.active = true;
  const subscriptions = framework.subscriptions.values();
  for (let i = 0; i < subscriptions.length; i++) {
    subscriptions[i].restate();
    waitingAgents.stir(subscriptions[i]);
  }
  answer(Status.Ok);
}

/** Suppresses, or else revives. */
export function setSuppressed(suppressed: bool): void {
  const subscriptions = readSubscriptions();
  if (subscriptions === null) return;
  for (let i = 0; i < subscriptions.length; i++) {
    const subscription = subscriptions[i];
    if (!suppressed) refusals.clearOf(subscription);
    if (!suppressed && subscription.suppressed) waitingAgents.stir(subscription);
    subscription.suppressed = suppressed;
    subscription.restate();
  }
  answer(Status.Ok);
}

function readSubscriptions(): Array<Subscription> | null {
  const framework = knownFramework(input.int());
  if (framework === null) return null;
  const count = input.int();
  if (count === NONE) return framework.subscribedRoles();
  const subscriptions = new Array<Subscription>(0);
  while (subscriptions.length < count) {
    const subscription = subscribed(framework, input.int());
    if (subscription === null) return null;
    subscriptions.push(subscription);
  }
  return subscriptions;
}

function readDescription(framework: Framework): void {
  framework.capabilities = input.int();
  for (let left = input.int(); left > 0; left--) {
    const subscription = framework.join(roles.get(input.int()));
    const suppressed = input.flag();
    if (subscription.suppressed && !suppressed) refusals.clearOf(subscription);
    subscription.subscribed = true;
    subscription.suppressed = suppressed;
    subscription.constraints = input.int();
    subscription.ownFloor = input.flag() ? Floor.read() : null;
    subscription.restate();
    waitingAgents.stir(subscription);
    // Roles at their limits were ruled out by the floors known until now.
    if (lowestFloors.include(subscription.floor)) rootRole.markAllStale();
  }
  rootRole.refresh();
}

function withdraw(subscription: Subscription, withTasks: bool): void {
  refusals.clearOf(subscription);
  subscription.restate();
  losses.takeFromSubscription(subscription, withTasks);
}

function drop(subscription: Subscription, withTasks: bool): void {
  subscription.unsubscribe();
  withdraw(subscription, withTasks);
  subscription.leaveIfIdle();
}
