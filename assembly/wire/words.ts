const WORD: i32 = 8;
const USUAL_WORDS = 1 << 15;
/** A buffer that one large batch blew up beyond this is given back afterwards. */
const KEPT_WORDS = 1 << 20;

/** The commands of a batch. The host writes them straight into this memory. */
class Input {
  private start: usize = heap.alloc(USUAL_WORDS * WORD);
  private capacity: i32 = USUAL_WORDS;
  private cursor: usize = 0;
  private end: usize = 0;

  /** Makes room for a batch, and returns its address. */
  reserve(words: i32): usize {
    if (words > this.capacity || this.capacity > KEPT_WORDS) {
      heap.free(this.start);
      this.capacity = max(words, USUAL_WORDS);
      this.start = heap.alloc(usize(this.capacity) * WORD);
    }
    this.cursor = this.start;
    this.end = this.start + usize(words) * WORD;
    return this.start;
  }

  @inline
  hasCommand(): bool {
    assert(this.cursor <= this.end);
    return this.cursor < this.end;
  }

  @inline
  number(): f64 {
    const cursor = this.cursor;
    this.cursor = cursor + WORD;
    return load<f64>(cursor);
  }

  @inline
  int(): i32 {
    // Adding 1.5 × 2^52 leaves a small whole number in the low bits, without a conversion's range checks.
    return i32(reinterpret<i64>(this.number() + 6755399441055744));
  }

  @inline
  flag(): bool {
    return this.number() !== 0;
  }

  ints(): StaticArray<i32> {
    const ints = new StaticArray<i32>(this.int());
    for (let i = 0; i < ints.length; i++) ints[i] = this.int();
    return ints;
  }

  @inline
  pair(): v128 {
    const cursor = this.cursor;
    this.cursor = cursor + 2 * WORD;
    return v128.load(cursor, 0, WORD);
  }
}

/** The results of a batch. */
class Output {
  start: usize = heap.alloc(USUAL_WORDS * WORD);
  private cursor: usize = this.start;
  private end: usize = this.start + USUAL_WORDS * WORD;

  /** In words. */
  @inline
  get length(): i32 {
    return i32((this.cursor - this.start) / usize(WORD));
  }

  get capacityBytes(): usize {
    return this.end - this.start;
  }

  reset(): void {
    this.cursor = this.start;
    if (this.capacityBytes > usize(KEPT_WORDS * WORD)) this.resize(USUAL_WORDS * WORD);
  }

  @inline
  number(value: f64): void {
    store<f64>(this.extend(1), value);
  }

  @inline
  int(value: i32): void {
    this.number(f64(value));
  }

  @inline
  flag(value: bool): void {
    this.number(value ? 1 : 0);
  }

  @inline
  pairs(first: v128, second: v128): void {
    const at = this.extend(4);
    v128.store(at, first, 0, WORD);
    v128.store(at, second, 16, WORD);
  }

  @inline
  ints(ints: StaticArray<i32>): void {
    this.int(ints.length);
    for (let i = 0; i < ints.length; i++) this.int(unchecked(ints[i]));
  }

  /** Leaves a word to `fill` later, such as the count of a list that is still to be written. */
  @inline
  blank(): i32 {
    this.number(0);
    return this.length - 1;
  }

  @inline
  fill(blank: i32, value: i32): void {
    store<f64>(this.start + usize(blank) * WORD, f64(value));
  }

  /** Adds a few words, and returns their address. */
  @inline
  private extend(words: i32): usize {
    const bytes = usize(words * WORD);
    let at = this.cursor;
    if (at + bytes > this.end) at = this.resize(this.capacityBytes * 2);
    this.cursor = at + bytes;
    return at;
  }

  /** Returns the new cursor. */
  private resize(bytes: usize): usize {
    const used = this.cursor - this.start;
    this.start = heap.realloc(this.start, bytes);
    this.end = this.start + bytes;
    return (this.cursor = this.start + used);
  }
}

export const input = new Input();
export const output = new Output();
