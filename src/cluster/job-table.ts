import { ClusterJob, type JobActions, JobProgress } from "./job.js";
import { toRecordChange } from "./records.js";
import type { Change } from "./store/store.js";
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

  note(changes: readonly Change[]): void {
    const changed = new Set<Job>();
    for (const { kind, owner: id, value } of changes.map(toRecordChange)) {
      if (kind === "job" && value) {
        const progress = new JobProgress(value);
        this.#entries.set(id, { job: new ClusterJob(progress, this.actions), progress });
      }
      if (kind === "job" && !value) this.#entries.delete(id);
      const entry = value && kind !== "kill" ? this.#entries.get(id) : undefined;
      if (!entry) continue;
      if (kind === "task" && value) entry.progress.noteTask(value.task);
      if (kind === "outcome") entry.progress.end(value);
      changed.add(entry.job);
    }
    const onChange = this.#hasLoaded ? this.onChange : undefined;
    // Outside this call, so that the handler can neither fail it nor see it half done.
    if (onChange) for (const job of changed) queueMicrotask(() => onChange(job));
    this.#hasLoaded = true;
  }

  close(): void {
    for (const { progress } of this.#entries.values()) progress.end();
  }
}
