import { mix } from "../../collections/hash";
import { Container } from "./container";

const FIRST_BUCKETS = 64;

/** The live containers by id, chained through the containers. Ids are consecutive, so new ones fill buckets in order. */
export class ContainerTable {
  size: i32 = 0;
  private buckets: StaticArray<Container | null> = new StaticArray<Container | null>(FIRST_BUCKETS);

  find(id: f64): Container | null {
    let container = unchecked(this.buckets[this.bucketOf(id)]);
    while (container !== null && container.id !== id) container = container.nextInBucket;
    return container;
  }

  add(container: Container): void {
    if (this.size++ === this.buckets.length) this.grow();
    this.link(container);
  }

  remove(container: Container): void {
    const bucket = this.bucketOf(container.id);
    let previous = unchecked(this.buckets[bucket])!;
    if (previous === container) {
      unchecked((this.buckets[bucket] = container.nextInBucket));
    } else {
      while (previous.nextInBucket !== container) previous = previous.nextInBucket!;
      previous.nextInBucket = container.nextInBucket;
    }
    container.nextInBucket = null;
    this.size--;
  }

  /** In no particular order. */
  values(): Array<Container> {
    const all = new Array<Container>(0);
    for (let i = 0; i < this.buckets.length; i++) {
      for (let container = this.buckets[i]; container !== null; container = container!.nextInBucket)
        all.push(container);
    }
    return all;
  }

  /** Ids that are far apart get another offset, since adopted ones may be multiples of anything. */
  @inline
  private bucketOf(id: f64): i32 {
    const whole = i64(id);
    return (i32(whole) + mix(u32(whole >> 12))) & (this.buckets.length - 1);
  }

  @inline
  private link(container: Container): void {
    const bucket = this.bucketOf(container.id);
    container.nextInBucket = unchecked(this.buckets[bucket]);
    unchecked((this.buckets[bucket] = container));
  }

  private grow(): void {
    const old = this.buckets;
    this.buckets = new StaticArray<Container | null>(old.length * 4);
    for (let i = 0; i < old.length; i++) {
      for (let container = old[i]; container !== null;) {
        const next = container.nextInBucket;
        this.link(container);
        container = next;
      }
    }
  }
}

export const containers = new ContainerTable();
