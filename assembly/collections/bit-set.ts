import { mix } from "./hash";

const NO_WORDS = new StaticArray<u32>(0);

export class BitSet {
  private words: StaticArray<u32> = NO_WORDS;

  @inline
  has(bit: i32): bool {
    return bit >> 5 < this.words.length && (unchecked(this.words[bit >> 5]) & (1 << bit)) !== 0;
  }

  add(bit: i32): void {
    if (bit >> 5 >= this.words.length)
      this.words = this.words.concat<StaticArray<u32>>(new StaticArray<u32>((bit >> 5) + 1));
    this.words[bit >> 5] |= 1 << bit;
  }

  addAll(other: BitSet): void {
    const words = other.words;
    if (words.length > this.words.length)
      this.words = this.words.concat<StaticArray<u32>>(new StaticArray<u32>(words.length - this.words.length));
    for (let i = 0; i < words.length; i++) unchecked((this.words[i] |= words[i]));
  }

  hasAll(other: BitSet): bool {
    for (let i = 0; i < other.words.length; i++) {
      if ((other.words[i] & ~(i < this.words.length ? this.words[i] : 0)) !== 0) return false;
    }
    return true;
  }

  remove(bit: i32): void {
    if (this.has(bit)) this.words[bit >> 5] &= ~(1 << bit);
  }

  /** The members modulo 32, as one word. */
  folded(): u32 {
    let folded: u32 = 0;
    for (let i = 0; i < this.words.length; i++) folded |= this.words[i];
    return folded;
  }

  hash(): u32 {
    let hash: u32 = 0;
    for (let i = 0; i < this.words.length; i++) hash += mix(this.words[i]) * (2 * i + 1);
    return hash;
  }

  values(): Array<i32> {
    const values = new Array<i32>(0);
    for (let bit = 0; bit < this.words.length << 5; bit++) if (this.has(bit)) values.push(bit);
    return values;
  }
}
