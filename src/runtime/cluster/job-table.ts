import { type JobActions, JobProgress, descriptionOf, jobOf } from "./job.js";
import type { Outcome, RecordChange } from "./records.js";
import type { Job } from "./types.js";

export interface JobEntry {
  job: Job;
  progress: JobProgress;
}

/** The stored jobs, as their users see them. It shows nothing that a crash could take back. */
export class JobTable {
  readonly #entries = new Map<string, JobEntry>();
  #hasLoaded = false;

  constructor(
    private readonly actions: JobActions,
    private readonly onChange: ((job: Job) => void) | undefined,
  ) {}

  find(id: string): JobEntry | undefined {
    return this.#entries.get(id);
  }

  all(): Job[] {
    return Array.from(this.#entries.values(), ({ job }) => job);
  }

  note(records: readonly RecordChange[]): void {
    const changed = new Set<Job>();
    const forgotten: JobProgress[] = [];
    const endings: [JobProgress, Outcome][] = [];
    for (const { kind, owner: id, value } of records) {
      if (kind !== "job" && kind !== "task" && kind !== "outcome") continue;
      if (kind === "job" && value) {
        const progress = new JobProgress(value);
        this.#entries.set(id, { job: jobOf(progress, this.actions), progress });
      }
      const entry = this.#entries.get(id);
      if (!entry) continue;
      if (kind === "job" && !value) forgotten.push(entry.progress);
      if (kind === "job" && !value) this.#entries.delete(id);
      if (kind === "task" && value) entry.progress.noteTask(value.task);
      if (kind === "outcome" && value) endings.push([entry.progress, value]);
      if (value) changed.add(entry.job);
    }
    // Apart, since these sort before their job, and etcd sorts the keys of a transaction such as a restore's.
    for (const { kind, owner: id, value } of records) {
      const entry = (kind === "hold" || kind === "change") && value && this.#entries.get(id);
      if (!entry) continue;
      if (kind === "hold") entry.progress.noteHold(value);
      else entry.progress.noteChange(value);
      Object.assign(entry.job, descriptionOf(entry.progress.record));
      changed.add(entry.job);
    }
    // Last, since an outcome may come before the tasks that were stored with it.
    for (const [progress, outcome] of endings) progress.end(outcome);
    for (const progress of forgotten) progress.end();
    const onChange = this.#hasLoaded ? this.onChange : undefined;
    // Outside this call, so that the handler can neither fail it nor see it half done.
    if (onChange) for (const job of changed) queueMicrotask(() => onChange(job));
    this.#hasLoaded = true;
  }

  close(): void {
    for (const { progress } of this.#entries.values()) progress.end();
  }
}
