import type { EngineClock } from "../common/clock.js";
import { KernelLink } from "../common/link.js";
import { type Description, type Subject, unknownStatus } from "../common/status.js";
import type { Warning } from "../common/warning.js";
import type { AttributeMap } from "../kernel/agent-selector.js";
import type { Channel } from "../kernel/channel.js";
import { NONE, Op, type Status } from "../kernel/protocol.js";
import type { QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { Slots } from "../kernel/slots.js";
import type { WordWriter } from "../kernel/words.js";
import type { Bundle } from "../resources/bundle.js";
import { checkAgentResources } from "./resource-checks.js";
import type { Settings } from "./settings.js";
import { DESCRIPTIONS } from "./status.js";

export class SchedulerLink extends KernelLink<number> {
  readonly applications = new Slots();
  /** As of the latest result that has been read, which is what a snapshot needs. */
  settings: Settings = {};
  readonly #onWarning: (warning: Warning) => void;
  readonly #warned = new Set<string>();

  constructor(channel: Channel, clock: EngineClock, onWarning: (warning: Warning) => void) {
    super(channel, clock);
    this.#onWarning = onWarning;
  }

  beginQueueOp(op: QueueOp): WordWriter {
    return this.begin(Op.FirstQueueOp + op);
  }

  checkTotal(input: unknown): Bundle {
    return checkAgentResources(input);
  }

  rackOf(attributes: AttributeMap): number {
    const rack = attributes.get("rack");
    return rack === undefined ? NONE : this.item(rack);
  }

  describe(status: Status, results: Results, subject: Subject): Description {
    return DESCRIPTIONS[status]?.(this, results, subject) ?? unknownStatus(status);
  }

  item(text: string): number {
    return this.symbols.item(text).id;
  }

  partition(name: string): number {
    return this.symbols.partition(name).id;
  }

  readItem(results: Results): string {
    return this.symbols.items.valueOf(results.next());
  }

  readPartition(results: Results): string {
    return this.symbols.partitions.valueOf(results.next());
  }

  warnOnce(warning: Warning): void {
    if (this.#warned.has(warning.code)) return;
    this.#warned.add(warning.code);
    this.#onWarning(warning);
  }

  protected readLost(results: Results): number {
    return results.next();
  }
}
