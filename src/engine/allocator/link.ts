import { KernelLink } from "../common/link.js";
import type { EngineClock } from "../common/clock.js";
import { type Description, type Subject, unknownStatus } from "../common/status.js";
import type { Channel } from "../kernel/channel.js";
import { NONE, Op, type Status } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { Slots } from "../kernel/slots.js";
import type { Bundle, Quantities } from "../resources/bundle.js";
import type { Resources } from "../resources/resources.js";
import { checkTotal } from "./agents.js";
import type { Settings } from "./settings.js";
import { DESCRIPTIONS } from "./status.js";
import type { Offer } from "./types.js";

/**
 * Makes plain objects. V8 watches how long the objects of a literal live, and when it changes its mind it drops the
 * optimised code of the callers, which then makes a cycle's offers several times slower.
 */
function fillOffer(
  this: Offer,
  id: number,
  frameworkId: string,
  role: string,
  agentId: string,
  resources: Resources,
): void {
  this.id = id;
  this.frameworkId = frameworkId;
  this.role = role;
  this.agentId = agentId;
  this.resources = resources;
}
fillOffer.prototype = Object.prototype;
const PlainOffer = fillOffer as unknown as new (...fields: Parameters<typeof fillOffer>) => Offer;

export class AllocatorLink extends KernelLink<string> {
  readonly tasks = new Slots();
  readonly frameworks = new Slots();
  readonly settings: Settings;

  /** The settings reach the kernel with the first call. */
  constructor(channel: Channel, clock: EngineClock, settings: Settings) {
    super(channel, clock);
    this.settings = settings;
    const writer = this.begin(Op.Configure).flag(settings.agentOrder === "shuffled");
    writer.push(settings.seed).flag(settings.filterGpuAgents);
    writer.push((settings.offerTimeoutSeconds ?? Infinity) * 1000);
    this.writeFloor(settings.minAllocatable);
    writer.list(settings.fairnessExcludes.map((name) => this.symbols.name(name).id)).end();
  }

  checkTotal(input: unknown): Bundle {
    return checkTotal(input);
  }

  rackOf(): number {
    return NONE;
  }

  describe(status: Status, results: Results, subject: Subject): Description {
    return DESCRIPTIONS[status]?.(this, results, subject) ?? unknownStatus(status);
  }

  protected readLost(results: Results): string {
    return this.tasks.unclaim(results.next());
  }

  writeFloor(alternatives: readonly Quantities[]): void {
    this.channel.commands.push(alternatives.length);
    for (const alternative of alternatives) this.writeQuantities(alternative);
  }

  readFloor(results: Results): Quantities[] {
    return results.list(() => this.readQuantities(results));
  }

  readOffer(results: Results, id: number): Offer {
    const frameworkId = this.frameworks.idAt(results.next());
    const role = this.readRole(results);
    const agentId = this.agents.idAt(results.next());
    return new PlainOffer(id, frameworkId, role, agentId, this.readResources(results));
  }

  /** The fields that tasks and refusals have in common with offers. */
  readHeld(results: Results): Omit<Offer, "id"> {
    const { frameworkId, role, agentId, resources } = this.readOffer(results, NONE);
    return { frameworkId, role, agentId, resources };
  }
}
