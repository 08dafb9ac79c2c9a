// The calls on agents, which are the same for both engines.
import { checkFields, checkId } from "../checks.js";
import { at } from "../errors.js";
import { type Checked, selfNamed, unchecked } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import type { Bundle } from "../resources/bundle.js";
import { checkAttributes } from "./constraints.js";
import type { KernelLink } from "./link.js";
import { expectOk } from "./status.js";
import type { AgentState, Losses } from "./types.js";

/** Each engine adds its own check of `resources`. */
export const AGENT_FIELDS = {
  id: { check: checkId, what: "an agent's id", required: true },
  resources: unchecked,
  attributes: { check: selfNamed(checkAttributes), default: checkAttributes(undefined) },
  // These two have no effect. They are there so that a started agent's `info` can be passed as it is.
  gpuDevices: unchecked,
  isolation: unchecked,
} as const;

type CheckedAgent = Checked<typeof AGENT_FIELDS> & { resources: Bundle };

/** `more` is what the engine's own policy needs. */
export function enterAgent(
  link: KernelLink,
  { id: agentId, resources: total, attributes }: CheckedAgent,
  ...more: number[]
): Outcome<void> {
  const slot = link.agents.claim(agentId);
  const writer = link.begin(Op.AddAgent).push(slot).push(link.symbols.attributes(attributes).id);
  link.writeBundle(total);
  for (const word of more) writer.push(word);
  writer.end();
  return link.channel.call((results) => expectOk(link, results, { agentId }, () => link.agents.unclaim(slot)));
}

export function updateAgent<Id>(link: KernelLink<Id>, id: unknown, update: unknown): Outcome<Losses<Id>> {
  const agentId = checkId("an agent's id", id);
  const fields = checkFields("an agent's update", update, ["resources", "attributes"]);
  const total = fields.resources === undefined ? undefined : at("resources", () => link.checkTotal(fields.resources));
  const attributes =
    fields.attributes === undefined ? undefined : at("attributes", () => checkAttributes(fields.attributes));
  const writer = link.begin(Op.UpdateAgent).push(link.agents.find(agentId));
  writer.push(attributes ? link.symbols.attributes(attributes).id : NONE).flag(total !== undefined);
  if (total) link.writeBundle(total);
  if (attributes) writer.push(link.rackOf(attributes));
  writer.end();
  return link.channel.call((results) => {
    expectOk(link, results, { agentId });
    return link.readLosses(results);
  });
}

/** Sends a command whose only argument is the agent. */
function command<T>(link: KernelLink, op: Op, id: unknown, read: (results: Results, slot: number) => T): Outcome<T> {
  const agentId = checkId("an agent's id", id);
  const slot = link.agents.find(agentId);
  link.begin(op).push(slot).end();
  return link.channel.call((results) => {
    expectOk(link, results, { agentId });
    return read(results, slot);
  });
}

export function removeAgent<Id>(link: KernelLink<Id>, id: unknown): Outcome<Losses<Id>> {
  return command(link, Op.RemoveAgent, id, (results, slot) => {
    link.agents.unclaim(slot);
    return link.readLosses(results);
  });
}

export function deactivateAgent<Id>(link: KernelLink<Id>, id: unknown): Outcome<Losses<Id>> {
  return command(link, Op.DeactivateAgent, id, (results) => link.readLosses(results));
}

export function activateAgent(link: KernelLink, id: unknown): Outcome<void> {
  return command(link, Op.ActivateAgent, id, () => undefined);
}

/** A row of ListAgents, as far as both engines have it. */
export function readAgent(link: KernelLink, results: Results): { serial: number; agent: AgentState } {
  const id = link.agents.idAt(results.next());
  const serial = results.next();
  const agent = {
    id,
    active: results.flag(),
    attributes: Object.fromEntries(link.symbols.attributeSets.valueOf(results.next())),
    total: link.readResources(results),
    used: link.readResources(results),
    free: link.readResources(results),
  };
  return { serial, agent };
}
