// What a restore needs beyond the ordinary commands.
import { Status } from "../../../src/engine/kernel/protocol";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer, answerInsufficient, answerWith } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input } from "../../wire/words";
import { openOffer } from "../holdings";
import { hold } from "../ledger";
import { refusals } from "../refusals";
import { roles } from "../role";
import { knownAgent, knownFramework, subscribed } from "./look-ups";

const bundle = new MutableBundle();

/** Restores an offer, or else a refusal. */
export function restoreAnswerable(isOffer: bool): void {
  const time = input.number();
  const framework = knownFramework(input.int());
  if (framework === null) return;
  const subscription = subscribed(framework, input.int());
  if (subscription === null) return;
  const agent = knownAgent(input.int());
  if (agent === null) return;
  readBundle(bundle);
  if (!isOffer) refusals.add(agent, subscription, FrozenBundle.of(bundle), time);
  else if (agent.free.contains(bundle)) hold(openOffer(agent, subscription, FrozenBundle.of(bundle), time));
  else return answerInsufficient(bundle, agent.free);
  answer(Status.Ok);
}

export function restoreRoleGrants(): void {
  const role = roles.get(input.int());
  role.grants = input.number();
  role.markStale();
  const own = role.ownEntry;
  if (own === null) return;
  own.grants = input.number();
  own.markStale();
}

export function restoreFrameworkGrants(): void {
  const framework = knownFramework(input.int());
  if (framework === null) return;
  const role = input.int();
  const subscription = framework.subscriptionTo(role);
  if (subscription === null) return answerWith(Status.NotSubscribed, role);
  subscription.grants = input.number();
  subscription.markStale();
  answer(Status.Ok);
}
