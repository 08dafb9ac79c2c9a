// What the calls that take many at once have in common.
import { checkList } from "../checks.js";
import { FairlotError } from "../errors.js";
import type { Outcome } from "../kernel/channel.js";

/** As `checkList`, but the message too says which item is at fault, since there may be thousands. */
export function checkEach<T>(what: string, value: unknown, check: (item: unknown) => T): T[] {
  try {
    return checkList(what, value, check);
  } catch (error) {
    throw faultAt(what, error);
  }
}

/** The error, with the index that its path begins with in its message. */
export function faultAt(what: string, error: unknown): unknown {
  if (!(error instanceof FairlotError) || error.path.length === 0) return error;
  const { code, message, path, figures } = error;
  return new FairlotError(code, `${what}[${path[0]}]: ${message}`, { path, figures });
}

/**
 * One part or more, of which all but the last have at least that size. A long list is sent as a command for each, so
 * that a worker runs one while the next is written.
 */
export function cut<T>(items: T[], partSize: number, sizeOf: (item: T) => number): T[][] {
  const parts: T[][] = [];
  let start = 0;
  let size = 0;
  items.forEach((item, index) => {
    if (size >= partSize) {
      parts.push(items.slice(start, index));
      start = index;
      size = 0;
    }
    size += sizeOf(item);
  });
  parts.push(start === 0 ? items : items.slice(start));
  return parts;
}

/** The results of the parts, as one list. */
export function joined<T>(parts: Outcome<T[]>[]): Outcome<T[]> {
  const [first = []] = parts;
  if (parts.length === 1) return first;
  const join = (lists: T[][]): T[] => {
    const all: T[] = [];
    for (const list of lists) all.push(...list);
    return all;
  };
  return first instanceof Promise ? Promise.all(parts as Promise<T[]>[]).then(join) : join(parts as T[][]);
}

/** Reads a result that names only the exceptions. */
export function trueExceptAt(length: number): (indices: number[]) => boolean[] {
  return (indices) => {
    const all = new Array<boolean>(length).fill(true);
    for (const index of indices) all[index] = false;
    return all;
  };
}
