// Tests on vectors. V8 makes shorter code from a bit mask than from `any_true` or `all_true`.

export function areSameBits(a: v128, b: v128): bool {
  return i32x4.bitmask(i32x4.eq(a, b)) === 0b1111;
}

/** Whether each of the four words of the one shares a bit with that word of the other. */
export function overlapInEachWord(a: v128, b: v128): bool {
  return i32x4.bitmask(i32x4.eq(v128.and(a, b), i32x4.splat(0))) === 0;
}

/** One bit for each of four floats, from the comparisons of their two pairs. */
export function bitsOfPairs(low: v128, high: v128): u32 {
  return i32x4.bitmask(i16x8.narrow_i32x4_s(low, high));
}

/** Whether either comparison holds for any float. */
export function isAnyOfPairs(low: v128, high: v128): bool {
  return i64x2.bitmask(v128.or(low, high)) !== 0;
}

/** Four floats in 32 bits. Rounding keeps their order, so a test on these errs only towards yes. */
export function narrowLanes(low: v128, high: v128): v128 {
  return v128.shuffle<f32>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 1, 4, 5);
}

/** For vectors of four 32-bit floats. @inline */
export function isAtMost(a: v128, b: v128): bool {
  return i32x4.all_true(f32x4.ge(b, a));
}
