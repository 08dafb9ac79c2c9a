// The look-ups that a command starts with. Each writes the status that refuses the command if it finds nothing.
import { Status } from "../../../src/engine/kernel/protocol";
import { ContainerFlag } from "../../../src/engine/kernel/queue-protocol";
import { answer, answerWith } from "../../wire/answers";
import { output } from "../../wire/words";
import { Application, applications } from "../state/application";
import { Ask } from "../state/ask";
import { Container, byId } from "../state/container";
import { Queue, queues } from "../state/queue";
import { QueueAgent, queueAgents } from "../state/queue-agent";

export function knownAgent(slot: i32): QueueAgent | null {
  const agent = queueAgents.find(slot);
  if (agent === null) answer(Status.UnknownAgent);
  return agent;
}

export function knownApplication(slot: i32): Application | null {
  const application = applications.find(slot);
  if (application === null) answer(Status.UnknownApplication);
  return application;
}

export function knownLeaf(alias: i32): Queue | null {
  const queue = queues.find(alias);
  if (queue !== null && queue.isLeaf) return queue;
  if (queue !== null) {
    answerWith(Status.NotALeaf, queue.path);
    return null;
  }
  const leaves = queues.all.filter((each: Queue): bool => each.isLeaf);
  answerWith(Status.UnknownQueue, leaves.length);
  for (let i = 0; i < leaves.length; i++) output.int(leaves[i].path);
  return null;
}

/** Writes the status Ok, and as losses the containers among these. */
export function answerWithLosses(ended: Array<Container>): void {
  const lost = ended.filter((each: Container): bool => !each.is(ContainerFlag.Reserved)).sort(byId);
  output.ints(Status.Ok, 0, lost.length);
  for (let i = 0; i < lost.length; i++) output.number(lost[i].id);
}

/** It writes no status. */
export function findAskOf(slot: i32, id: i32): Ask | null {
  const application = applications.find(slot);
  return application === null ? null : application.findAsk(id);
}
