import { checkFields, checkId, firstRepeated, show } from "../checks.js";
import { checkAttributes } from "../engine/constraints.js";
import type { AgentState, Losses } from "../engine/types.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import type { Bundle } from "../resources/bundle.js";
import { invalidResources, volumeName } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";
import type { AllocatorLink } from "./link.js";
import { expectOk } from "./status.js";

const AGENT_FIELDS = ["id", "resources", "attributes"] as const;

function checkTotal(input: unknown): Bundle {
  const total = bundleOf(input);
  const volumes = total.filter((entry) => entry.kind.disk.persistence);
  if (volumes.length === 0) return total;
  for (const { kind } of volumes) {
    if (kind.shared && kind.role === undefined) {
      invalidResources(`the shared volume ${show(kind.disk.persistence?.id)} must be on reserved disk`);
    }
  }
  const names = volumes.flatMap(({ kind, copies }) =>
    Array.from({ length: Math.min(copies, 2) }, () => volumeName(kind)),
  );
  const repeated = firstRepeated(names);
  if (repeated !== undefined) invalidResources(`the role and persistence id ${show(repeated)} name two volumes`);
  return total;
}

export function addAgent(link: AllocatorLink, spec: unknown): Outcome<void> {
  const fields = checkFields("an agent", spec, AGENT_FIELDS);
  const agentId = checkId("an agent's id", fields.id);
  const total = checkTotal(fields.resources);
  const attributes = link.symbols.attributes(checkAttributes(fields.attributes));
  const slot = link.agents.claim(agentId);
  const writer = link.begin(Op.AddAgent).push(slot).push(attributes.id);
  link.writeBundle(total);
  writer.end();
  return link.channel.call((results) => expectOk(link, results, { agentId }, () => link.agents.unclaim(slot)));
}

export function updateAgent(link: AllocatorLink, id: unknown, update: unknown): Outcome<Losses> {
  const agentId = checkId("an agent's id", id);
  const { resources, attributes } = checkFields("an agent's update", update, ["resources", "attributes"]);
  const total = resources === undefined ? undefined : checkTotal(resources);
  const attributesId = attributes === undefined ? NONE : link.symbols.attributes(checkAttributes(attributes)).id;
  const writer = link.begin(Op.UpdateAgent).push(link.agents.find(agentId)).push(attributesId);
  writer.flag(total !== undefined);
  if (total) link.writeBundle(total);
  writer.end();
  return link.channel.call((results) => {
    expectOk(link, results, { agentId });
    return link.readLosses(results);
  });
}

/** Sends a command whose only argument is the agent. */
function command<T>(link: AllocatorLink, op: Op, id: unknown, read: (results: Results, slot: number) => T): Outcome<T> {
  const agentId = checkId("an agent's id", id);
  const slot = link.agents.find(agentId);
  link.begin(op).push(slot).end();
  return link.channel.call((results) => {
    expectOk(link, results, { agentId });
    return read(results, slot);
  });
}

export function removeAgent(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return command(link, Op.RemoveAgent, id, (results, slot) => {
    link.agents.unclaim(slot);
    return link.readLosses(results);
  });
}

export function deactivateAgent(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return command(link, Op.DeactivateAgent, id, (results) => link.readLosses(results));
}

export function activateAgent(link: AllocatorLink, id: unknown): Outcome<void> {
  return command(link, Op.ActivateAgent, id, () => undefined);
}

/** The result of ListAgents. */
export function readAgents(link: AllocatorLink, results: Results): { serial: number; agent: AgentState }[] {
  return results.list(() => {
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
  });
}

export function agents(link: AllocatorLink): Outcome<AgentState[]> {
  link.begin(Op.ListAgents).end();
  return link.channel.call((results) => readAgents(link, results).map((row) => row.agent));
}
