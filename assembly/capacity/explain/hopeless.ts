// Why an ask could not run even on an empty cluster.
import { NONE } from "../../../src/kernel/protocol";
import { Wait } from "../../../src/kernel/queue-protocol";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { queueAgents } from "../agents/queue-agent";
import { capOf, nameNeverAllowed } from "../queues/user-limit";
import { branchTooSmall, slotsWhenEmpty } from "../schedule/viability";
import { Ask } from "../work/ask";
import { noteIfClosed } from "./agents";
import { Finding, findings, noteForAll } from "./findings";
import { noteMaximum } from "./limits";

/** `wanted` is what its whole batch takes. */
export function noteIfHopeless(ask: Ask, wanted: Quantities): bool {
  const partition = ask.partition;
  const leaf = partition.branchOf(ask.application.queue);
  const user = leaf.users.peek(ask.application.user.name, leaf);
  const tooSmall = branchTooSmall(leaf, wanted);
  const overCap = nameNeverAllowed(user, wanted);
  const slots = slotsWhenEmpty(partition, ask.shape, ask.batch);
  const before = findings.length;
  if (!leaf.isAccessible) {
    noteForAll(Wait.PartitionClosed, ask, partition).other = partition.id;
  } else if (partition.agents.length === 0) {
    if (queueAgents.size > 0) noteForAll(Wait.NoAgents, ask, partition).other = partition.id;
    else if (findings.length === 0) findings.push(new Finding(Wait.NoAgents, NONE));
    return true;
  } else if (slots === 0) {
    for (let i = 0; i < partition.agents.length; i++) noteIfClosed(ask, partition.agents.at(i), Wait.TooLargeForAgents);
  } else if (slots < ask.batch) {
    const finding = noteForAll(Wait.GangTooLarge, ask, partition);
    finding.bound = slots;
    finding.wanted = ask.batch;
  } else if (overCap !== NONE && tooSmall === null) {
    noteForAll(Wait.OverUserLimit, ask, partition).setAmounts(overCap, capOf(user), NO_QUANTITIES, wanted);
  }
  if (tooSmall !== null && leaf.isAccessible) noteMaximum(Wait.OverQueueMaximum, ask, tooSmall, NO_QUANTITIES, wanted);
  return findings.length > before;
}
