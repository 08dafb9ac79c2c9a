const SLAB_BYTES: usize = 16 << 10;

/** The memory of all pools. */
export let slabBytes: usize = 0;

/**
 * Memory for unmanaged records that come and go by the thousand. Taking one costs a tenth of what a managed object
 * does, and the collector never visits them; so they keep nothing alive.
 */
export class Pool<T> {
  private firstFree: usize = 0;
  private unused: usize = 0;
  private slabEnd: usize = 0;
  private readonly recordBytes: usize;

  constructor(recordBytes: usize = offsetof<T>()) {
    this.recordBytes = (recordBytes + 7) & ~7;
  }

  /** The caller sets every field. */
  @inline
  take(): T {
    const free = this.firstFree;
    if (free === 0) return this.takeUnused();
    this.firstFree = load<usize>(free);
    return changetype<T>(free);
  }

  /** Overwrites the record's first field, and leaves the others readable until the next `take`. */
  @inline
  give(record: T): void {
    store<usize>(changetype<usize>(record), this.firstFree);
    this.firstFree = changetype<usize>(record);
  }

  @inline
  private takeUnused(): T {
    let record = this.unused;
    if (record + this.recordBytes > this.slabEnd) record = this.addSlab();
    this.unused = record + this.recordBytes;
    return changetype<T>(record);
  }

  private addSlab(): usize {
    const slab = heap.alloc(SLAB_BYTES);
    this.slabEnd = slab + SLAB_BYTES;
    slabBytes += SLAB_BYTES;
    return slab;
  }
}
