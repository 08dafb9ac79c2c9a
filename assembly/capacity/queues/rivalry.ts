import { NONE } from "../../../src/kernel/protocol";
import { Roster } from "../../collections/roster";
import { isViable } from "../schedule/viability";
import { settings } from "../settings";
import { Stream } from "../work/stream";
import { Branch } from "./branch";

/**
 * Which streams make their users active. Under the exact calculator, one that could never run does not, or a mistyped
 * ask would halve the others' limits. That depends on the partition's sizes, so it is judged when those are settled.
 */
export class Rivalry {
  private unjudged: Roster<Stream> = new Roster<Stream>(offsetof<Stream>("placeUnjudged"));

  add(stream: Stream): void {
    count(stream, 1);
    if (stream.leaf.limitsUsers) this.unjudged.add(stream);
  }

  remove(stream: Stream): void {
    if (stream.competes) count(stream, -1);
    if (stream.placeUnjudged !== NONE) this.unjudged.remove(stream);
  }

  @inline
  judgeNew(): void {
    while (this.unjudged.length > 0) {
      const stream = this.unjudged.pop();
      stream.placeUnjudged = NONE;
      judge(stream);
    }
  }

  judgeAllIn(leaf: Branch): void {
    for (let node = leaf.children.first; node !== null; node = node!.next) judge(changetype<Stream>(node));
  }
}

function judge(stream: Stream): void {
  const competes = !settings.isExact || !stream.leaf.limitsUsers || isViable(stream);
  if (competes === stream.competes) return;
  stream.competes = competes;
  count(stream, competes ? 1 : -1);
  stream.leaf.version++;
}

function count(stream: Stream, change: i32): void {
  stream.leaf.users.addStreams(stream.user, change);
}
