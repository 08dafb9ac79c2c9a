import { NONE } from "../../../src/kernel/protocol";
import { Order } from "../../../src/kernel/queue-protocol";
import { EMPTY_KEY } from "../../collections/sort-key";
import { areSameBits, overlapInEachWord } from "../../collections/vectors";
import { Ranked } from "../../fairness/ranked";
import { Quantities } from "../../resources/quantities";
import { isNothing, larger, nameOver, ratioOf, roundDown, setScale, stepOf } from "../calculator";
import { Partition } from "../partition";
import { settings } from "../settings";
import { Queue } from "./queue";
import { Users } from "./users";

/** The host keeps a queue's priority within this much of zero. */
const PRIORITY_RANGE = 1 << 24;

const scratch = new Quantities();

/**
 * A queue within one partition. What it holds includes reservations. Its children in the ordered tree are its
 * sub-queues, or in a leaf the streams of waiting asks.
 */
export class Branch extends Ranked {
  /** What its use is measured against: its guarantee, or the partition if it has none. */
  readonly scale: Quantities = Quantities.unlimited();
  /** Its maximum, in the names where that is less than its parent's. */
  readonly ceiling: Quantities = Quantities.unlimited();
  // These two are as its queue is, which a pass then need not fetch.
  isLeaf: bool = true;
  isFifo: bool = true;
  /** False where no user can be refused. */
  limitsUsers: bool = false;
  hasCeiling: bool = false;
  hasGuarantee: bool = false;
  isAccessible: bool = true;
  /** Out of the current pass. */
  isStalled: bool = false;
  /** Most turns leave a leaf's appetite as it is, and to fetch it from the streams is a wait for memory. */
  private isAppetiteStale: bool = true;
  /** In a leaf: no stream between these two matches the filter, as a walk found since the streams last changed. */
  private gapStart: Ranked | null = null;
  private gapEnd: Ranked | null = null;
  private gapFilter: v128 = i32x4.splat(0);
  /** In a leaf: addresses that its next turn will probably read. They keep nothing alive; see trail.ts. */
  trail: v128 = i32x4.splat(0);
  /** Its place among siblings that are equally used. */
  position: i32 = 0;
  /** In a leaf: changes with anything that its own limits depend on. */
  version: f64 = 0;
  /** The version at which its own limits were found to refuse every ask, in `schedule` and in `heartbeat`. */
  closedAt: f64 = NONE;
  usersRefusedAt: f64 = NONE;

  readonly guarantee: Quantities = new Quantities();
  readonly maximum: Quantities = new Quantities();
  /** Its guarantee as a part of the partition, which needs no agents. */
  fraction: f64 = 1;
  readonly reserved: Quantities = new Quantities();
  /** In a leaf: the masters of its active applications. */
  readonly masters: Quantities = new Quantities();
  readonly users: Users = new Users();
  /** In the configured order. */
  readonly below: Array<Branch> = new Array<Branch>(0);

  constructor(
    readonly queue: Queue,
    readonly partition: Partition,
  ) {
    super(EMPTY_KEY);
  }

  @inline
  get above(): Branch | null {
    return changetype<Branch | null>(this.parent);
  }

  @inline
  get ratio(): f64 {
    return ratioOf(this.held, this.scale);
  }

  isWithin(ancestor: Branch): bool {
    const above = this.above;
    return this === ancestor || (above !== null && above.isWithin(ancestor));
  }

  /** Whether, starting from `used`, it can take that much more and stay within its guarantee, which must name some of it. */
  isGuaranteed(used: Quantities, wanted: Quantities): bool {
    return this.hasGuarantee && ratioOf(wanted, this.scale) > 0 && nameOver(used, wanted, this.scale) === NONE;
  }

  /** The most that it could hold if the others kept what they have. */
  findReach(reach: Quantities): Quantities {
    const above = this.above;
    if (above === null) reach.copy(this.maximum);
    else this.narrow(above.findReach(reach));
    return reach;
  }

  /** Turns its parent's limit into its own. */
  narrow(limit: Quantities): void {
    scratch.copy(limit);
    limit.clear();
    for (let i = 0; i < this.maximum.length; i++) {
      const name = this.maximum.nameAt(i);
      const left = max(0, scratch.get(name) - this.above!.held.get(name) + this.held.get(name));
      limit.set(name, min(roundDown(left, stepOf(name)), this.maximum.amountAt(i)));
    }
  }

  /** A leaf whose first ask waits serves a later one turn after turn, so it remembers where the search for that led. */
  nextStream(after: Ranked, filter: v128): Ranked | null {
    const isKnown = after === this.gapStart && areSameBits(v128.and(filter, this.gapFilter), filter);
    const from = isKnown ? this.gapEnd : after.next;
    if (from === null || overlapInEachWord(from.appetite, filter)) return from;
    const found = this.children.nextMatching(from, filter);
    if (isKnown || this.gapStart === null) {
      this.gapStart = after;
      this.gapEnd = found;
      this.gapFilter = filter;
    }
    return found;
  }

  /** Call when a stream comes, goes, or may have another rank or appetite. */
  @inline
  noteStreamChange(): void {
    this.isAppetiteStale = true;
    this.gapStart = this.gapEnd = null;
  }

  setStalled(isStalled: bool): void {
    this.isStalled = isStalled;
    this.isAppetiteStale = true;
    this.markStale();
  }

  /** Works out again what follows from its guarantee, its maximum and its rules. */
  restate(): void {
    const partition = this.partition;
    this.isLeaf = this.queue.isLeaf;
    this.isAccessible = this.queue.rules.mayUse(partition.id);
    this.hasGuarantee = !isNothing(this.guarantee);
    if (!this.hasGuarantee) {
      this.scale.copy(partition.scale);
    } else if (settings.isExact) {
      setScale(this.scale, this.guarantee, 1);
    } else {
      const share = ratioOf(larger(this.guarantee, settings.minimum, partition.scale), partition.scale);
      setScale(this.scale, partition.total, share);
    }
    this.findCeiling();
    this.users.restate(this);
    this.version++;
    this.isAppetiteStale = true;
    this.markStale();
    if (this.queue.isLeaf && this.queue.rules.order !== Order.Fifo) this.markAllStale();
  }

  protected assess(): void {
    if (this.isAppetiteStale)
      this.appetite = this.isStalled || !this.isAccessible ? i32x4.splat(0) : this.children.appetite;
    this.isAppetiteStale = !this.isLeaf;
    const ratio = f32(this.ratio);
    const above = changetype<Branch>(this.parent);
    const goesByPriority = above.parent === null ? settings.rootGoesByPriority : above.queue.rules.goesByPriority;
    const priority = goesByPriority ? PRIORITY_RANGE - this.queue.rules.priority : 0;
    const group = (i32(!this.isAccessible) << 2) | (i32(!this.hasGuarantee) << 1) | i32(ratio >= 1);
    this.share = (u64((group << 26) | priority) << 32) | reinterpret<u32>(ratio);
    this.tieBreak = this.position;
  }

  private findCeiling(): void {
    const above = this.above;
    this.ceiling.clearLimits();
    for (let i = 0; above !== null && i < above.maximum.length; i++) {
      const name = above.maximum.nameAt(i);
      const maximum = this.maximum.get(name);
      if (maximum < above.maximum.amountAt(i) && settings.counts(name)) this.ceiling.set(name, maximum);
    }
    this.hasCeiling = !this.ceiling.isBlank;
  }
}
