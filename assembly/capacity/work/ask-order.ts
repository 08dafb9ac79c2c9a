import { List } from "../../collections/list";
import { Ranked } from "../../fairness/ranked";
import { Branch } from "../queues/branch";
import { Ask } from "./ask";
import { Stream } from "./stream";

/**
 * Goes through a leaf's asks in their order, by merging its streams. It yields only the first ask of each, and
 * whichever the caller then asks for with `revisit`. The order must not be refreshed meanwhile.
 */
export class AskOrder {
  private leaf: Branch | null = null;
  private latest: Ranked | null = null;
  /** A binary heap. */
  private later: List<Ask> = new List<Ask>();

  begin(leaf: Branch): void {
    this.leaf = leaf;
    this.latest = null;
    this.later.truncate(0);
  }

  /** Streams without an appetite for the filter are left out. */
  next(filter: v128): Ask | null {
    const stream = this.peekStream(filter);
    if (this.later.length > 0 && (stream === null || this.later.at(0).precedes(stream))) return this.takeFirst();
    if (stream === null) return null;
    this.latest = stream;
    return stream.first;
  }

  /** The same as `next` while nothing is to be revisited, without a look at the ask. */
  nextStream(filter: v128): Stream | null {
    const stream = this.peekStream(filter);
    if (stream !== null) this.latest = stream;
    return stream;
  }

  revisit(next: Ranked | null): void {
    if (next === null) return;
    const ask = changetype<Ask>(next);
    const later = this.later;
    let place = later.push(ask);
    for (; place > 0 && ask.precedes(later.at((place - 1) >> 1)); place = (place - 1) >> 1) {
      later.set(place, later.at((place - 1) >> 1));
    }
    later.set(place, ask);
  }

  @inline
  private peekStream(filter: v128): Stream | null {
    const leaf = changetype<Branch>(this.leaf);
    const latest = this.latest;
    return changetype<Stream | null>(
      latest === null ? leaf.children.firstMatching(filter) : leaf.nextStream(latest, filter),
    );
  }

  private takeFirst(): Ask {
    const later = this.later;
    const first = later.at(0);
    const last = later.pop();
    if (later.length === 0) return first;
    let place = 0;
    for (let child = 1; child < later.length; child = 2 * place + 1) {
      if (child + 1 < later.length && later.at(child + 1).precedes(later.at(child))) child++;
      if (last.precedes(later.at(child))) break;
      later.set(place, later.at(child));
      place = child;
    }
    later.set(place, last);
    return first;
  }
}
