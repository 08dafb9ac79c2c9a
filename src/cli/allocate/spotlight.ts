import type { AllocatorSync, Offer } from "../../index.js";

/** A framework under one of its roles. */
export interface Bidder {
  readonly frameworkId: string;
  readonly role: string;
}

/** Asks the allocator what one framework may have of one agent, by a cycle in which all others are switched off. */
export class Spotlight {
  cycles = 0;
  readonly #allocator: AllocatorSync;
  readonly #agentIds: readonly string[];
  #bidder: Bidder | undefined;
  #agentId: string | undefined;

  constructor(allocator: AllocatorSync, frameworkIds: readonly string[], agentIds: readonly string[]) {
    this.#allocator = allocator;
    this.#agentIds = agentIds;
    for (const id of frameworkIds) allocator.suppress(id);
    // A deactivated agent still counts towards shares and headroom.
    for (const id of agentIds) allocator.deactivateAgent(id);
  }

  offer(bidder: Bidder, agentId: string): Offer | undefined {
    const allocator = this.#allocator;
    if (bidder !== this.#bidder) {
      if (this.#bidder) allocator.suppress(this.#bidder.frameworkId);
      allocator.revive(bidder.frameworkId, [bidder.role]);
      this.#bidder = bidder;
    }
    if (agentId !== this.#agentId) {
      if (this.#agentId !== undefined) allocator.deactivateAgent(this.#agentId);
      allocator.activateAgent(agentId);
      this.#agentId = agentId;
    }
    this.cycles++;
    return allocator.allocate()[0];
  }

  /** After a cycle with no offer: whether the agent had enough, and quota alone was in the way. */
  get isHeldBackByQuota(): boolean {
    const reasons = this.#bidder ? this.#allocator.explain(this.#bidder.frameworkId, this.#agentId) : [];
    const codes = reasons.map(({ code }) => code).filter((code) => code !== "ROLE_SUPPRESSED");
    return codes.length > 0 && codes.every((code) => code === "QUOTA_LIMIT" || code === "QUOTA_HEADROOM");
  }

  /** Switches on every agent, and these frameworks alone. */
  widen(frameworkIds: readonly string[]): void {
    if (this.#bidder) this.#allocator.suppress(this.#bidder.frameworkId);
    for (const id of frameworkIds) this.#allocator.revive(id);
    for (const id of this.#agentIds) this.#allocator.activateAgent(id);
  }
}
