// The look-ups that a command starts with. Each rejects the command if it finds nothing.
import { NotSubscribed, UnknownAgent, UnknownFramework, reject } from "../../generated/allocator";
import { Framework, Subscription, frameworks } from "../framework";
import { OfferAgent, agents } from "../offer-agent";

export function knownAgent(slot: i32): OfferAgent | null {
  const agent = agents.find(slot);
  if (agent === null) reject(new UnknownAgent());
  return agent;
}

export function knownFramework(slot: i32): Framework | null {
  const framework = frameworks.find(slot);
  if (framework === null) reject(new UnknownFramework());
  return framework;
}

export function subscribed(framework: Framework, role: i32): Subscription | null {
  const subscription = framework.subscriptionTo(role);
  if (subscription !== null && subscription.subscribed) return subscription;
  reject(new NotSubscribed(role));
  return null;
}
