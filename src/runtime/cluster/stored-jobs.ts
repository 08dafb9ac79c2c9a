import { withChange } from "./job-change.js";
import type { JobRecord, Outcome, RecordChange, TaskRecord } from "./records.js";

export interface StoredJob {
  record: JobRecord;
  tasks: Map<number, TaskRecord>;
}

type EndedJob = StoredJob & { outcome: Outcome };

/** The open jobs come in the order of submission, and the others in the order of ending. */
export function storedJobsIn(records: readonly RecordChange[]): { open: StoredJob[]; ended: EndedJob[] } {
  const open = new Map<string, StoredJob>();
  const ended: EndedJob[] = [];
  for (const { kind, owner, value } of records) {
    if (kind === "job" && value) open.set(owner, { record: value, tasks: new Map() });
    if (kind === "task" && value) open.get(owner)?.tasks.set(value.task.index, value);
  }
  for (const { kind, owner, value } of records) {
    const changed = kind === "change" && value && open.get(owner);
    if (changed) changed.record = withChange(changed.record, value);
  }
  for (const { kind, owner, value } of records) {
    const job = kind === "outcome" && value && open.get(owner);
    if (!job) continue;
    open.delete(owner);
    ended.push({ ...job, outcome: value });
  }
  return { open: [...open.values()], ended };
}
