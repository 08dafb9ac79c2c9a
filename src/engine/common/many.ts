// What the calls that take many at once have in common.
import { checkList } from "../checks.js";
import { FairlotError } from "../errors.js";

/** As `checkList`, but the message too says which item is at fault, since there may be thousands. */
export function checkEach<T>(what: string, value: unknown, check: (item: unknown) => T): T[] {
  try {
    return checkList(what, value, check);
  } catch (error) {
    if (!(error instanceof FairlotError) || error.path.length === 0) throw error;
    throw new FairlotError(error.code, `${what}[${error.path[0]}]: ${error.message}`, error);
  }
}

/** Reads a result that names only the exceptions. */
export function trueExceptAt(length: number): (indices: number[]) => boolean[] {
  return (indices) => {
    const all = new Array<boolean>(length).fill(true);
    for (const index of indices) all[index] = false;
    return all;
  };
}
