import { firstRepeated, show } from "../checks.js";
import { AGENT_FIELDS, enterAgent, readAgent } from "../common/agents.js";
import type { AgentState } from "../common/types.js";
import { objectOf, selfNamed } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import type { Bundle } from "../resources/bundle.js";
import { invalidResources, volumeName } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";
import type { AllocatorLink } from "./link.js";

export function checkTotal(input: unknown): Bundle {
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

export function addAgent(link: AllocatorLink, spec: unknown): Outcome<void> {
  return enterAgent(link, checkAgent("an agent", spec));
}

export function agents(link: AllocatorLink): Outcome<AgentState[]> {
  link.begin(Op.ListAgents).end();
  return link.channel.call((results) => results.list(() => readAgent(link, results).agent));
}
