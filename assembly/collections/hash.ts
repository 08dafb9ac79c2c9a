/** MurmurHash3's finalizer. It is one-to-one, so distinct inputs never tie. */
export function mix(value: u32): u32 {
  value = (value ^ (value >> 16)) * 0x85ebca6b;
  value = (value ^ (value >> 13)) * 0xc2b2ae35;
  return value ^ (value >> 16);
}

const GOLDEN_RATIO: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

/** Folds a word into a running hash, whose high bits are the good ones. */
export function fold(hash: u64, word: u64): u64 {
  return (rotl<u64>(hash, 23) ^ word ^ (word >> 32)) * GOLDEN_RATIO;
}

export function foldNumber(hash: u64, value: f64): u64 {
  return fold(hash, reinterpret<u64>(value));
}

export function foldObject<T>(hash: u64, object: T): u64 {
  return fold(hash, changetype<usize>(object));
}
