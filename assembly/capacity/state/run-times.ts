/** How many of a partition's latest run times set the patience of its holds. */
const RUN_TIMES_KEPT = 31;

/** How long the containers ran that ended last in a partition. */
export class RunTimes {
  private readonly ring: StaticArray<f64> = new StaticArray<f64>(RUN_TIMES_KEPT);
  private size: i32 = 0;
  private oldest: i32 = 0;
  private knownMedian: f64 = 0;
  private isMedianKnown: bool = true;

  add(ms: f64): void {
    unchecked((this.ring[this.size < RUN_TIMES_KEPT ? this.size++ : this.oldest++] = ms));
    if (this.oldest === RUN_TIMES_KEPT) this.oldest = 0;
    this.isMedianKnown = false;
  }

  /** 0 if there are none. */
  get median(): f64 {
    if (!this.isMedianKnown) this.knownMedian = this.values().sort()[this.size >> 1];
    this.isMedianKnown = true;
    return this.knownMedian;
  }

  /** The oldest first. */
  values(): Array<f64> {
    const values = new Array<f64>(this.size);
    for (let i = 0; i < this.size; i++) values[i] = this.ring[(this.oldest + i) % RUN_TIMES_KEPT];
    return values;
  }
}
