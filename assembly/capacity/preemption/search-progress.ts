import { AskFlag } from "../../../src/kernel/queue-protocol";
import { fold } from "../../collections/hash";
import { QueueAgent } from "../agents/queue-agent";
import { Stream } from "../work/stream";

/** How far a round has come in its search for one shape. Victims only get fewer, so it need not go back. */
export class Progress {
  /** The vacated agents and the candidates before these are of no use. */
  nextVacated: i32 = 0;
  nextCandidate: i32 = 0;
  /** The smallest batch for which there were too few agents. */
  failedBatch: i32 = i32.MAX_VALUE;
  readonly failedAgents: Set<QueueAgent> = new Set<QueueAgent>();
}

export class ProgressTable {
  private byKey: Map<u64, Progress> = new Map<u64, Progress>();

  /** Sibling leaves may take from the same queues, so they share it. Where a strict ask can go is its own affair. */
  of(stream: Stream, reach: i32): Progress {
    if ((stream.flags & AskFlag.Strict) !== 0) return new Progress();
    const key = fold(fold(stream.shape.key, reach), stream.leaf.above!.queue.index);
    if (!this.byKey.has(key)) this.byKey.set(key, new Progress());
    return this.byKey.get(key);
  }
}
