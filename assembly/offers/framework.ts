import { Capability, NO_CONSTRAINTS } from "../../src/kernel/protocol";
import { SortKey } from "../collections/sort-key";
import { Table } from "../collections/table";
import { ALL_AGENTS, ANYONE, ORDINARY_AGENTS, REVOCABLE, appetiteOf } from "./appetite";
import { Contender } from "./contender";
import { Floor } from "./floor";
import { Holding } from "./holding";
import { Refusal } from "./refusal-table";
import { Role } from "./role";
import { settings } from "./settings";

export class Framework {
  active: bool = true;
  capabilities: i32 = 0;
  /** By role. */
  readonly subscriptions: Map<i32, Subscription> = new Map<i32, Subscription>();

  constructor(
    readonly slot: i32,
    readonly name: SortKey,
  ) {}

  @inline
  can(capability: Capability): bool {
    return (this.capabilities & capability) !== 0;
  }

  subscriptionTo(role: i32): Subscription | null {
    return this.subscriptions.has(role) ? this.subscriptions.get(role) : null;
  }

  /** Takes part under the role, without being subscribed to it yet. */
  join(role: Role): Subscription {
    let subscription = this.subscriptionTo(role.id);
    if (subscription !== null) return subscription;
    subscription = new Subscription(this, role);
    this.subscriptions.set(role.id, subscription);
    role.addFramework(subscription);
    return subscription;
  }
}

/** A framework under one role. It lasts while the framework is subscribed to the role or holds something under it. */
export class Subscription extends Contender {
  subscribed: bool = false;
  suppressed: bool = false;
  constraints: i32 = NO_CONSTRAINTS;
  ownFloor: Floor | null = null;
  firstHolding: Holding | null = null;
  firstRefusal: Refusal | null = null;

  constructor(
    readonly framework: Framework,
    readonly role: Role,
  ) {
    super(framework.name);
  }

  @inline
  get floor(): Floor {
    const floor = this.ownFloor;
    return floor === null ? settings.floor : floor;
  }

  @inline
  get isOpen(): bool {
    return this.subscribed && !this.suppressed && this.framework.active;
  }

  unsubscribe(): void {
    this.subscribed = this.suppressed = false;
    this.constraints = NO_CONSTRAINTS;
    this.ownFloor = null;
  }

  @inline
  leaveIfIdle(): void {
    if (this.subscribed || this.firstHolding !== null || this.parent === null) return;
    this.framework.subscriptions.delete(this.role.id);
    this.role.removeFramework(this);
  }

  protected assess(): void {
    this.rank(1);
    const framework = this.framework;
    const agents = framework.can(Capability.Gpus) ? ALL_AGENTS : ORDINARY_AGENTS;
    const fit = ANYONE | this.floor.fitBits | (framework.can(Capability.Revocable) ? REVOCABLE : 0);
    this.appetite = this.isOpen ? appetiteOf(ANYONE * agents, fit * agents, 1 << this.constraints) : i32x4.splat(0);
  }
}

export const frameworks = new Table<Framework>();
