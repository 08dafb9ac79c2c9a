import { FairlotError } from "../index.js";
import { blame, type Place } from "./input-error.js";
import { isMapping } from "./schemas.js";
import type { Path } from "./yaml-file.js";

type Mapping = Record<string, unknown>;

/** A trial may start a scheduler. When they are used up, the fault is told at the field found so far. */
const MAX_TRIALS = 300;
/** Above this, keys are tried by halves. */
const FEW_KEYS = 32;

/** Lets the library check a mapping from a file. A refusal becomes a fault at the field that causes it. */
export function checkWithLibrary(
  value: Mapping,
  check: (value: Mapping) => unknown,
  placeOf: (path: Path) => Place,
): void {
  const refusal = refusalOf(value, check);
  if (!refusal) return;
  let trials = 0;
  const isRefusedAlike = (part: Mapping): boolean =>
    trials++ < MAX_TRIALS && refusalOf(part, check)?.message === refusal.message;
  throw blame(refusal, placeOf(pathToCause(value, isRefusedAlike)));
}

function refusalOf(value: Mapping, check: (value: Mapping) => unknown): FairlotError | undefined {
  try {
    check(value);
    return undefined;
  } catch (error) {
    if (error instanceof FairlotError) return error;
    throw error;
  }
}

/** The library's errors have no path, so this looks for the deepest field that is enough to give the same one. */
function pathToCause(value: unknown, isRefusedAlike: (part: Mapping) => boolean): Path {
  if (!isMapping(value) || isRefusedAlike({})) return [];
  const key = suspectsIn(value, isRefusedAlike).find((each) => isRefusedAlike({ [each]: value[each] }));
  return key === undefined ? [] : [key, ...pathToCause(value[key], (part) => isRefusedAlike({ [key]: part }))];
}

function suspectsIn(value: Mapping, isRefusedAlike: (part: Mapping) => boolean): string[] {
  let entries = Object.entries(value);
  while (entries.length > FEW_KEYS) {
    const halves = [entries.slice(0, entries.length >> 1), entries.slice(entries.length >> 1)];
    const guilty = halves.find((half) => isRefusedAlike(Object.fromEntries(half)));
    if (!guilty) break;
    entries = guilty;
  }
  return entries.map(([key]) => key);
}
