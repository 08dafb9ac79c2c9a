import { firstRepeated, show } from "../checks.js";
import { AGENT_FIELDS, checkAgentId } from "../common/agents.js";
import { asRead } from "../common/link.js";
import type { AgentState, Losses } from "../common/types.js";
import { objectOf, selfNamed } from "../fields.js";
import * as wire from "../generated/allocator.js";
import type { Outcome } from "../kernel/channel.js";
import type { Bundle } from "../resources/bundle.js";
import { invalidResources, volumeName } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";
import type { AllocatorLink } from "./link.js";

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

const checkAgent = objectOf({ ...AGENT_FIELDS, resources: { check: selfNamed(checkTotal), required: true } });
const checkUpdate = objectOf({ resources: selfNamed(checkTotal), attributes: AGENT_FIELDS.attributes.check });

export function addAgent(link: AllocatorLink, spec: unknown): Outcome<void> {
  const { id, attributes, resources } = checkAgent("an agent", spec);
  return wire.addAgent(link, { agentId: id, attributes, resources });
}

export function updateAgent(link: AllocatorLink, id: unknown, update: unknown): Outcome<Losses> {
  return wire.updateAgent(link, { agentId: checkAgentId(id), ...checkUpdate("an agent's update", update) }, asRead);
}

export function removeAgent(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return wire.removeAgent(link, { agentId: checkAgentId(id) }, asRead);
}

export function deactivateAgent(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return wire.deactivateAgent(link, { agentId: checkAgentId(id) }, asRead);
}

export function activateAgent(link: AllocatorLink, id: unknown): Outcome<void> {
  return wire.activateAgent(link, { agentId: checkAgentId(id) });
}

export function agents(link: AllocatorLink): Outcome<AgentState[]> {
  return wire.listAgents(link, {}, asRead);
}
