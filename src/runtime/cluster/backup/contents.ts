// What of a store goes into a backup, and what comes out of one.
import { type Hold, keys, toRecordChange } from "../records.js";
import type { Change } from "../store/store.js";
import { storedJobsIn } from "../stored-jobs.js";

/** These belong to a live process, or to one store. Without the `identity`, agents can tell that a store was restored. */
const PASSING_KINDS = new Set([
  "format",
  "identity",
  "leader",
  "probe",
  "presence",
  "call",
  "mark",
  "return",
  "welcome",
]);

export function lasting(records: readonly Change[]): Change[] {
  return records.filter((record) => !PASSING_KINDS.has(toRecordChange(record).kind));
}

export function countJobs(records: readonly Change[]): { open: number; ended: number } {
  const { open, ended } = storedJobsIn(records.map(toRecordChange));
  return { open: open.length, ended: ended.length };
}

/**
 * A job that was open at the backup may have run since, so it is held. Its assignments stay, since an agent that still
 * has such an attempt can tell how it ended, but none of them may be launched.
 */
export function toRestore(backedUp: readonly Change[]): { records: Change[]; held: string[]; heldBefore: string[] } {
  const records = new Map(lasting(backedUp).map((record) => [record.key, record]));
  const all = [...records.values()].map(toRecordChange);
  for (const { kind, key, value } of all) {
    if (kind === "assignment" && value) records.set(key, { key, value: { ...value, isTakenBack: true } });
  }
  const held: string[] = [];
  const heldBefore: string[] = [];
  for (const { record } of storedJobsIn(all).open) {
    const { request, token } = record;
    if (records.get(keys.kill(request.id))?.value === token) continue;
    const key = keys.hold(request.id);
    const stored = records.get(key)?.value as Hold | undefined;
    const before: Hold = stored?.token === token ? stored : { token, isHeld: request.hold === true };
    if (before.isHeld && !before.byRestore) heldBefore.push(request.id);
    else {
      records.set(key, { key, value: { token, isHeld: true, byRestore: true } satisfies Hold });
      held.push(request.id);
    }
  }
  return { records: [...records.values()], held, heldBefore };
}
