// Searches of siblings that skip whole runs by their summaries.
import { Node, PRESENT } from "./node";

/** It must match a summary if it matches any node that went into it. */
export interface Query {
  matches(bits: u32, need: v128, want: v128): bool;
}

export function firstMatching<Q extends Query>(parent: Node, query: Q): Node | null {
  const first = parent.firstChild;
  return first === null || query.matches(first.bits, first.need, first.want) ? first : nextMatching(first, query);
}

export function nextMatching<Q extends Query>(after: Node, query: Q): Node | null {
  let node = after;
  do {
    let onward = node.right;
    if (onward !== null && query.matches(onward.bitsBelow, onward.needBelow, onward.wantBelow)) {
      do {
        node = changetype<Node>(onward);
        onward = node.left;
      } while (onward !== null && query.matches(onward.bitsBelow, onward.needBelow, onward.wantBelow));
    } else {
      for (onward = node.up; onward !== null && onward.right === node; onward = node.up) node = onward;
      if (onward === null) return null;
      node = onward;
    }
  } while (!query.matches(node.bits, node.need, node.want));
  return node;
}

class Presence {
  matches(bits: u32, _need: v128, _want: v128): bool {
    return (bits & PRESENT) !== 0;
  }
}

const presence = new Presence();

export function firstPresent(parent: Node): Node | null {
  return firstMatching(parent, presence);
}

export function nextPresent(after: Node): Node | null {
  return nextMatching(after, presence);
}
