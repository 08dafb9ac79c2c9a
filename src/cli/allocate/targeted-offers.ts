import type { AllocatorSync, Offer } from "../../index.js";

/** A framework under one of its roles. */
export interface FrameworkRole {
  readonly frameworkId: string;
  readonly role: string;
}

/** Asks the allocator what one framework may have of one agent, by a cycle in which all others are switched off. */
export class TargetedOffers {
  cycles = 0;
  #target: FrameworkRole | undefined;
  #agentId: string | undefined;

  constructor(
    private readonly allocator: AllocatorSync,
    frameworkIds: readonly string[],
    private readonly agentIds: readonly string[],
  ) {
    for (const id of frameworkIds) allocator.suppress(id);
    // A deactivated agent still counts towards shares and headroom.
    for (const id of agentIds) allocator.deactivateAgent(id);
  }

  offer(target: FrameworkRole, agentId: string): Offer | undefined {
    const allocator = this.allocator;
    if (target !== this.#target) {
      if (this.#target) allocator.suppress(this.#target.frameworkId);
      allocator.revive(target.frameworkId, [target.role]);
      this.#target = target;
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
    const reasons = this.#target ? this.allocator.explain(this.#target.frameworkId, this.#agentId) : [];
    const codes = reasons.map(({ code }) => code).filter((code) => code !== "ROLE_SUPPRESSED");
    return codes.length > 0 && codes.every((code) => code === "QUOTA_LIMIT" || code === "QUOTA_HEADROOM");
  }

  /** Switches on every agent, and these frameworks alone. */
  openToAll(frameworkIds: readonly string[]): void {
    if (this.#target) this.allocator.suppress(this.#target.frameworkId);
    for (const id of frameworkIds) this.allocator.revive(id);
    for (const id of this.agentIds) this.allocator.activateAgent(id);
  }
}
