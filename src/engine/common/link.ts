import type { Channel } from "../kernel/channel.js";
import { Slots } from "../kernel/slots.js";
import { Symbols } from "../kernel/symbols.js";
import type { EngineClock } from "./clock.js";

/**
 * The host's side of one kernel. It keeps names, and no state: the kernel alone knows what exists, and refuses what
 * does not fit it. A call checks all its arguments before it writes a command, so that none is left half written.
 *
 * A fork's link is made from the fields of its parent's, by the rules of an `Inheritance`. So none may be `#private`.
 */
export class KernelLink {
  readonly symbols: Symbols;
  readonly agents = new Slots();
  /** How many ids of offers or containers were left out by all the restores that led to this engine. */
  skippedIds = 0;

  constructor(
    readonly channel: Channel,
    readonly clock: EngineClock,
  ) {
    this.symbols = new Symbols(channel);
  }
}

/** For a command whose result is already what the caller gets. */
export function asRead<T>(result: T): T {
  return result;
}
