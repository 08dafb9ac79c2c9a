import { NONE } from "../../../src/kernel/protocol";
import { Roster } from "../../collections/roster";
import { QueueAgent } from "../agents/queue-agent";
import { Container } from "./container";

/** What preemption carries from one round to the next. */
class History {
  lastRoundAt: f64 = -Infinity;
  /** Whether anything that a round goes by has changed since the last. */
  hasNews: bool = false;
  /** When the first container that the last round spared for its youth is old enough. */
  maturesAt: f64 = Infinity;
  /** Those that are marked or preempted. */
  readonly marked: Roster<Container> = new Roster<Container>(offsetof<Container>("placeAmongMarked"));
  /** Agents on which only asks within their guarantee are placed, so that victims do not take their room back. */
  readonly promised: Array<QueueAgent> = new Array<QueueAgent>(0);

  mark(container: Container, time: f64): void {
    container.markedAt = time;
    this.marked.add(container);
  }

  @inline
  unmark(container: Container): void {
    if (container.placeAmongMarked === NONE) return;
    this.marked.remove(container);
    container.placeAmongMarked = NONE;
    container.markedAt = Infinity;
  }

  promise(agent: QueueAgent): void {
    if (!agent.isPromised) this.promised.push(agent);
    agent.isPromised = true;
  }

  withdrawPromise(agent: QueueAgent): void {
    if (agent.isPromised) this.promised.splice(this.promised.indexOf(agent), 1);
  }

  /** Returns the agents that were promised. */
  withdrawPromises(): Array<QueueAgent> {
    const promised = this.promised.splice(0);
    for (let i = 0; i < promised.length; i++) promised[i].isPromised = false;
    return promised;
  }
}

export const history = new History();
