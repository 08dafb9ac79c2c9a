import { KernelLink } from "../engine/link.js";
import type { EngineClock } from "../engine/clock.js";
import type { Channel } from "../kernel/channel.js";
import { NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { Slots } from "../kernel/slots.js";
import type { Quantities } from "../resources/bundle.js";
import type { Settings } from "./settings.js";
import type { Offer } from "./types.js";

export class AllocatorLink extends KernelLink {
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

  writeFloor(alternatives: readonly Quantities[]): void {
    this.channel.commands.push(alternatives.length);
    for (const alternative of alternatives) this.writeQuantities(alternative);
  }

  readFloor(results: Results): Quantities[] {
    return results.list(() => this.readQuantities(results));
  }

  readOffer(results: Results, id: number): Offer {
    return {
      id,
      frameworkId: this.frameworks.idAt(results.next()),
      role: this.readRole(results),
      agentId: this.agents.idAt(results.next()),
      resources: this.readResources(results),
    };
  }

  /** The fields that tasks and refusals have in common with offers. */
  readHeld(results: Results): Omit<Offer, "id"> {
    const { frameworkId, role, agentId, resources } = this.readOffer(results, NONE);
    return { frameworkId, role, agentId, resources };
  }
}
