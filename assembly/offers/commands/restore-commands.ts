// What a restore needs beyond the ordinary commands.
import {
  Insufficient,
  NotSubscribed,
  RestoreAnswerableCommand,
  RestoreCounterCommand,
  RestoreFrameworkGrantsCommand,
  RestoreRoleGrantsCommand,
  reject,
} from "../../generated/allocator";
import { counters } from "../../wire/counters";
import { openOffer } from "../holdings";
import { hold } from "../ledger";
import { refusals } from "../refusals";
import { roles } from "../role";
import { knownAgent, knownFramework, subscribed } from "./look-ups";

export function restoreCounter(command: RestoreCounterCommand): void {
  counters[command.counter] = command.value;
}

export function restoreAnswerable(command: RestoreAnswerableCommand): void {
  const framework = knownFramework(command.frameworkId);
  if (framework === null) return;
  const subscription = subscribed(framework, command.role);
  if (subscription === null) return;
  const agent = knownAgent(command.agentId);
  if (agent === null) return;
  const bundle = command.resources;
  if (!command.isOffer) refusals.add(agent, subscription, bundle, command.time);
  else if (agent.free.contains(bundle)) hold(openOffer(agent, subscription, bundle, command.time));
  else return reject(new Insufficient(bundle, agent.free));
  command.reply();
}

export function restoreRoleGrants(command: RestoreRoleGrantsCommand): void {
  const role = roles.get(command.role);
  role.grants = command.grants;
  role.markStale();
  const own = role.ownEntry;
  if (own === null) return;
  own.grants = command.ownGrants;
  own.markStale();
}

export function restoreFrameworkGrants(command: RestoreFrameworkGrantsCommand): void {
  const framework = knownFramework(command.frameworkId);
  if (framework === null) return;
  const subscription = framework.subscriptionTo(command.role);
  if (subscription === null) return reject(new NotSubscribed(command.role));
  subscription.grants = command.grants;
  subscription.markStale();
  command.reply();
}
