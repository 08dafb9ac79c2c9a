import { Resources } from "../../index.js";
import { bundleOf } from "../../engine/resources/resources.js";

type Entry = ReturnType<Resources["toJSON"]>[number];

/** What one offered entry gives towards a wanted one, and what is then still missing. */
interface Part {
  taken: Resources;
  missing: Entry | undefined;
}

const NOTHING = Resources.parse("");

/** The resources of as many copies of a task as an offer holds, up to `most`. */
export function fitTasks(task: Resources, offered: Resources, most: number): Resources[] {
  const fitted: Resources[] = [];
  for (const found of eachFit(task, offered)) {
    if (fitted.length === most) break;
    fitted.push(found);
  }
  return fitted;
}

/** The same one by one, for a caller that finds out on the way how many it wants. */
export function* eachFit(task: Resources, offered: Resources): Generator<Resources, void> {
  const hasReservations = bundleOf(offered).some(({ kind }) => kind.role !== undefined);
  for (let left = offered; ;) {
    const found = !hasReservations && left.contains(task) ? task : assemble(task, left);
    if (found === undefined) return;
    yield found;
    left = left.subtract(found);
  }
}

/** Builds a task from an offer's entries. Reserved ones go first, since nobody else could use them. */
function assemble(task: Resources, offered: Resources): Resources | undefined {
  let found = NOTHING;
  for (const wanted of mostReservedFirst(task)) {
    let missing: Entry | undefined = wanted;
    for (const entry of mostReservedFirst(offered.subtract(found))) {
      if (missing === undefined || entry.name !== wanted.name) continue;
      const asked: Entry = { ...missing, reservations: wanted.reservations ?? entry.reservations };
      const part = asked.scalar && !entry.scalar ? takeMembers(asked, entry) : takeOverlap(asked, entry);
      found = found.add(part.taken);
      missing = part.missing;
    }
    if (missing !== undefined) return undefined;
  }
  return found;
}

function mostReservedFirst(resources: Resources): Entry[] {
  return resources.toJSON().sort((a, b) => (b.reservations?.length ?? 0) - (a.reservations?.length ?? 0));
}

function takeOverlap(asked: Entry, entry: Entry): Part {
  const whole = Resources.parse([asked]);
  const short = whole.subtract([entry]);
  return { taken: whole.subtract(short), missing: short.toJSON()[0] };
}

/** `ports:2` asks for any two of a range or set. */
function takeMembers(asked: Entry, entry: Entry): Part {
  if (asked.reservations?.at(-1)?.role !== entry.reservations?.at(-1)?.role) return { taken: NOTHING, missing: asked };
  const count = Math.ceil(asked.scalar?.value ?? 0);
  const taken = Resources.parse([firstMembers(entry, count)]);
  const short = count - taken.get(entry.name);
  return { taken, missing: short > 0 ? { ...asked, scalar: { value: short } } : undefined };
}

function firstMembers(entry: Entry, count: number): Entry {
  if (entry.set) return { ...entry, set: { item: entry.set.item.slice(0, count) } };
  let left = count;
  const range = (entry.ranges?.range ?? []).flatMap(({ begin, end }) => {
    const size = Math.min(left, end - begin + 1);
    left -= size;
    return size > 0 ? [{ begin, end: begin + size - 1 }] : [];
  });
  return { ...entry, ranges: { range } };
}
