import { NONE } from "../../../src/kernel/protocol";
import { Roster } from "../../collections/roster";
import { EMPTY_KEY } from "../../collections/sort-key";
import { Ranked } from "../../fairness/ranked";
import { Quantities } from "../../resources/quantities";
import { Branch } from "../queues/branch";
import { User } from "../queues/users";
import { DEMAND, VIABLE, wanting } from "./appetite";
import { Ask } from "./ask";
import { Shape } from "./shape";

/**
 * The waiting asks of one user in one leaf that are alike. A limit or a lack of room that refuses the first refuses
 * them all, so ten thousand cost a walk what one does. It ranks as its first ask, and holds what one turn takes.
 */
export class Stream extends Ranked {
  placeAsleep: i32 = 0;
  placeUnjudged: i32 = NONE;
  /** Whether it makes its user active. */
  competes: bool = true;
  /** The partition's version at which it was found that it could run on an empty cluster. */
  viableAt: f64 = NONE;
  private bed: Roster<Stream> | null = null;

  constructor(
    readonly key: u64,
    readonly user: User,
    readonly shape: Shape,
    /** How many containers are placed at once. */
    readonly batch: i32,
    /** The AskFlag bits that its asks have in common. */
    readonly flags: i32,
  ) {
    super(EMPTY_KEY);
    addTimes(this.held, shape.size, batch);
  }

  @inline
  get wanted(): Quantities {
    return this.held;
  }

  @inline
  get leaf(): Branch {
    return this.user.leaf;
  }

  @inline
  get first(): Ask {
    return changetype<Ask>(this.children.first);
  }

  sleepIn(bed: Roster<Stream>, isViable: bool): void {
    if (this.bed === bed) return;
    if (this.bed !== null) this.bed!.remove(this);
    bed.add(this);
    this.bed = bed;
    this.want(isViable ? DEMAND | VIABLE : DEMAND);
  }

  wake(): void {
    if (this.bed !== null) this.bed!.remove(this);
    this.bed = null;
    this.want(DEMAND | VIABLE | (1 << this.shape.bit));
  }

  rankAs(ask: Ranked): void {
    this.share = ask.share;
    this.tieBreak = ask.tieBreak;
    this.name = ask.name;
  }

  protected assess(): void {
    const first = this.children.first;
    if (first !== null) this.rankAs(first);
    changetype<Branch>(this.parent).noteStreamChange();
  }

  private want(bits: u32): void {
    this.setAppetite(wanting(bits));
    this.leaf.noteStreamChange();
  }
}

export function addTimes(sum: Quantities, size: Quantities, times: f64): void {
  for (let i = 0; i < size.length; i++) sum.adjust(size.nameAt(i), size.amountAt(i) * times);
}
