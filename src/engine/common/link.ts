import type { AttributeMap } from "../kernel/agent-selector.js";
import type { Channel } from "../kernel/channel.js";
import { readQuantities, readResources, writeBundle, writeQuantities } from "../kernel/codec.js";
import type { Op, Status } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { Slots } from "../kernel/slots.js";
import { Symbols } from "../kernel/symbols.js";
import type { WordWriter } from "../kernel/words.js";
import type { Bundle, Quantities } from "../resources/bundle.js";
import type { Resources } from "../resources/resources.js";
import type { EngineClock } from "./clock.js";
import type { Description, Subject } from "./status.js";
import type { Losses } from "./types.js";

/**
 * The host's side of one kernel. It keeps names, and no state: the kernel alone knows what exists, and refuses what
 * does not fit it. A call checks all its arguments before it begins a command, so that none is left half written.
 */
export abstract class KernelLink<LostId = unknown> {
  readonly channel: Channel;
  readonly clock: EngineClock;
  readonly symbols: Symbols;
  readonly agents = new Slots();
  /** How many ids of offers or containers were left out by all the restores that led to this engine. */
  skippedIds = 0;

  constructor(channel: Channel, clock: EngineClock) {
    this.channel = channel;
    this.clock = clock;
    this.symbols = new Symbols(channel);
  }

  /** An agent's resources, as far as this engine can use them. */
  abstract checkTotal(input: unknown): Bundle;

  /** The item of the agent's rack, or NONE. */
  abstract rackOf(attributes: AttributeMap): number;

  /** Reads what follows a status that only this engine has, and puts it into words. */
  abstract describe(status: Status, results: Results, subject: Subject): Description;

  protected abstract readLost(results: Results): LostId;

  begin(op: Op): WordWriter {
    return this.channel.commands.begin(op);
  }

  writeBundle(bundle: Bundle): void {
    writeBundle(this.channel.commands, this.symbols, bundle);
  }

  writeQuantities(quantities: Quantities): void {
    writeQuantities(this.channel.commands, this.symbols, quantities);
  }

  readResources(results: Results): Resources {
    return readResources(results, this.symbols);
  }

  readQuantities(results: Results): Quantities {
    return readQuantities(results, this.symbols);
  }

  readName(results: Results): string {
    return this.symbols.names.valueOf(results.next());
  }

  readRole(results: Results): string {
    return this.symbols.roles.valueOf(results.next());
  }

  readLosses(results: Results): Losses<LostId> {
    return {
      rescinded: results.list(() => results.next()),
      lost: results.list(() => this.readLost(results)),
    };
  }
}
