// The checks that protocol/values.js names for the values of a snapshot.
import { checkFinite, checkList, checkWholeBetween } from "../checks.js";
import { selfNamed, wholeBetween } from "../fields.js";
import { MAX_GPUS } from "../kernel/constants.js";
import { bundleOf } from "../resources/resources.js";
import { checkConstraints } from "./constraints.js";

/** No engine counts that far, even from the largest adopted id, and it leaves room to count on exactly. */
export const MAX_COUNT = 2 ** 53 - 2 ** 48;

export const checkInt = wholeBetween(-(2 ** 31), 2 ** 31 - 1);
export const checkStoredBundle = selfNamed(bundleOf);
/** Marked pure so that the thread that encodes snapshots does without RE2. */
export const checkStoredConstraints = /* @__PURE__ */ selfNamed(checkConstraints);

export function checkCount(what: string, value: unknown, least = 0): number {
  return checkWholeBetween(what, value, least, MAX_COUNT);
}

export function checkGpuIndices(what: string, value: unknown): number[] {
  return checkList(what, value, (index) => checkWholeBetween("a GPU's index", index, 0, MAX_GPUS - 1));
}

/** JSON has no infinities, so `null` stands for one. */
export function checkTimeOrNever(what: string, value: unknown): number {
  return value === null ? Infinity : checkFinite(what, value);
}

export function checkTimeOrAlways(what: string, value: unknown): number {
  return value === null ? -Infinity : checkFinite(what, value);
}
