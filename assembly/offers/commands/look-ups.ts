// The look-ups that a command starts with. Each writes the status that refuses the command if it finds nothing.
import { Status } from "../../../src/engine/kernel/protocol";
import { answer, answerWith } from "../../wire/answers";
import { Framework, Subscription, frameworks } from "../framework";
import { OfferAgent, agents } from "../offer-agent";

export function knownAgent(slot: i32): OfferAgent | null {
  const agent = agents.find(slot);
  if (agent === null) answer(Status.UnknownAgent);
  return agent;
}

export function knownFramework(slot: i32): Framework | null {
  const framework = frameworks.find(slot);
  if (framework === null) answer(Status.UnknownFramework);
  return framework;
}

export function subscribed(framework: Framework, role: i32): Subscription | null {
  const subscription = framework.subscriptionTo(role);
  if (subscription !== null && subscription.subscribed) return subscription;
  answerWith(Status.NotSubscribed, role);
  return null;
}
