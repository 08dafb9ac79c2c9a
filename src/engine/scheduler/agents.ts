import { checkWord } from "../checks.js";
import { AGENT_FIELDS, enterAgent, readAgent } from "../common/agents.js";
import { objectOf, selfNamed } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import type { SchedulerLink } from "./link.js";
import { checkAgentResources } from "./resource-checks.js";
import type { SchedulerSync } from "./types.js";

const checkAgent = objectOf({
  ...AGENT_FIELDS,
  resources: { check: selfNamed(checkAgentResources), required: true },
  partition: { check: checkWord, default: "" },
});

export function addAgent(link: SchedulerLink, spec: unknown): Outcome<void> {
  const agent = checkAgent("an agent", spec);
  const partition = link.partition(agent.partition);
  return enterAgent(link, agent, link.item(agent.id), link.rackOf(agent.attributes), partition);
}

export function agents(link: SchedulerLink): Outcome<ReturnType<SchedulerSync["agents"]>> {
  link.begin(Op.ListAgents).end();
  return link.channel.call((results) =>
    results.list(() => ({ ...readAgent(link, results).agent, partition: link.readPartition(results) })),
  );
}
