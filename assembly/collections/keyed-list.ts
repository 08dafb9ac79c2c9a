const DIGIT_BITS = 8;
const DIGITS = 1 << DIGIT_BITS;
/** Up to this length an insertion sort beats the radix sort's fixed cost. */
const SHORT = 24;

const starts = new StaticArray<i32>(DIGITS);

/**
 * Objects sorted by a 32-bit key in linear time. It holds plain addresses, which keep nothing alive, so it is
 * filled and read within one command.
 */
export class KeyedList<T> {
  length: i32 = 0;
  /** The key in the high half, and the address in the low. */
  private pairs: StaticArray<u64> = new StaticArray<u64>(0);
  private spare: StaticArray<u64> = new StaticArray<u64>(0);

  reset(capacity: i32): void {
    this.length = 0;
    if (capacity <= this.pairs.length) return;
    this.pairs = new StaticArray<u64>(capacity + (capacity >> 2));
    this.spare = new StaticArray<u64>(this.pairs.length);
  }

  @inline
  push(key: u32, item: T): void {
    unchecked((this.pairs[this.length++] = (u64(key) << 32) | changetype<usize>(item)));
  }

  @inline
  at(index: i32): T {
    return changetype<T>(usize(unchecked(this.pairs[index])));
  }

  /** Keys that are evenly spread are all but sorted by their high half. @noinline */
  sort(isSpread: bool): void {
    const isHalfEnough = isSpread && this.length <= 1 << 15;
    if (this.length > SHORT)
      for (let shift = isHalfEnough ? 48 : 32; shift < 64; shift += DIGIT_BITS) this.sortByDigit(shift);
    if (this.length <= SHORT || isHalfEnough) this.sortByInsertion();
  }

  private sortByInsertion(): void {
    const pairs = this.pairs;
    for (let i = 1; i < this.length; i++) {
      const pair = unchecked(pairs[i]);
      let place = i;
      for (; place > 0 && unchecked(pairs[place - 1]) > pair; place--) unchecked((pairs[place] = pairs[place - 1]));
      unchecked((pairs[place] = pair));
    }
  }

  private sortByDigit(shift: u64): void {
    const from = this.pairs;
    const to = this.spare;
    const length = this.length;
    starts.fill(0);
    for (let i = 0; i < length; i++) unchecked(starts[i32(from[i] >> shift) & (DIGITS - 1)]++);
    for (let digit = 0, start = 0; digit < DIGITS; digit++) {
      const count = unchecked(starts[digit]);
      unchecked((starts[digit] = start));
      start += count;
    }
    for (let i = 0; i < length; i++) {
      const pair = unchecked(from[i]);
      unchecked((to[starts[i32(pair >> shift) & (DIGITS - 1)]++] = pair));
    }
    this.pairs = to;
    this.spare = from;
  }
}
