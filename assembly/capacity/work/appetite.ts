// The bits by which a walk skips queues and streams. The first word says what a stream is fit for, and the second
// how long an ask runs.

/** Set in every stream. */
export const DEMAND: u32 = 1 << 31;
/** Clear once it is known that the stream could not run even on an empty cluster. */
export const VIABLE: u32 = 1 << 30;
/** Each shape has one of the other bits, which is in a pass's filter while any shape that has it may fit. */
export const SHAPE_BITS = 30;

export function wanting(bits: u32): v128 {
  return i32x4(bits, -1, -1, -1);
}

/** An ask's appetite. */
export function lasting(estimateMs: f64): v128 {
  return i32x4(-1, 1 << durationClass(estimateMs), -1, -1);
}

/** The filter for the asks that may end within that time. */
export function endingWithin(ms: f64): v128 {
  return i32x4(-1, (2 << durationClass(ms)) - 1, -1, -1);
}

/** The doublings of a second. */
function durationClass(ms: f64): i32 {
  return max(0, min(31, i32(reinterpret<u64>(ms) >> 52) - 1032));
}
