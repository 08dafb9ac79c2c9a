import { checkFields, checkWord } from "../checks.js";
import { AGENT_FIELDS, checkAgent, enterAgent, readAgent } from "../common/agents.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import type { SchedulerLink } from "./link.js";
import type { SchedulerSync } from "./types.js";

const FIELDS = [...AGENT_FIELDS, "partition"] as const;

export function addAgent(link: SchedulerLink, spec: unknown): Outcome<void> {
  const fields = checkFields("an agent", spec, FIELDS);
  const agent = checkAgent(link, fields);
  const partition = link.partition(fields.partition === undefined ? "" : checkWord("partition", fields.partition));
  return enterAgent(link, agent, link.item(agent.agentId), link.rackOf(agent.attributes), partition);
}

export function agents(link: SchedulerLink): Outcome<ReturnType<SchedulerSync["agents"]>> {
  link.begin(Op.ListAgents).end();
  return link.channel.call((results) =>
    results.list(() => ({ ...readAgent(link, results).agent, partition: link.readPartition(results) })),
  );
}
