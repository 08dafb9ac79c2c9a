// The look-ups that a command starts with. Each writes the status that refuses the command if it finds nothing.
import { Status } from "../../../src/kernel/protocol";
import { Bundle } from "../../resources/bundle";
import { writeBundle } from "../../wire/codec";
import { output } from "../../wire/words";
import { Framework, Subscription, frameworks } from "../framework";
import { OfferAgent, agents } from "../offer-agent";

export function answer(status: Status): void {
  output.int(status);
}

export function answerWith(status: Status, detail: f64): void {
  output.int(status);
  output.number(detail);
}

export function answerWithBundle(status: Status, bundle: Bundle): void {
  output.int(status);
  writeBundle(bundle);
}

export function answerInsufficient(wanted: Bundle, there: Bundle): void {
  answerWithBundle(Status.Insufficient, wanted);
  writeBundle(there);
}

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
