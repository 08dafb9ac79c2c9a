import { CAN_NEVER_START, describeWait, isMet } from "../dependencies.js";
import type { Dependency, JobRecord } from "../records.js";
import type { JobState } from "../types.js";
import type { JobRun } from "./job-run.js";

const ENDS: Partial<Record<JobState, string>> = { JOB_FINISHED: "has succeeded", JOB_FAILED: "has failed" };

/** Lets jobs start when those that they wait for have ended, and ends those that then never can. */
export class Dependents {
  /** By token: the end of each job that is kept, or undefined while it is open. */
  readonly #ends = new Map<string, JobState | undefined>();
  readonly #tokens = new Map<string, string>();
  /** By the token that they wait for. */
  readonly #waiters = new Map<string, Map<Dependency, JobRun>>();
  /** One end can bring down a chain that is longer than the stack is deep. */
  readonly #steps: (() => void)[] = [];
  #isSettling = false;

  /** For each stored job, before any that may wait for it is added. */
  note({ request, token }: JobRecord, end?: JobState): void {
    this.#tokens.set(request.id, token);
    this.#ends.set(token, end);
  }

  forget(jobId: string): void {
    this.#ends.delete(this.#tokens.get(jobId) ?? "");
    this.#tokens.delete(jobId);
  }

  /**
   * Call `settle` afterwards. A job's end is stored before the removal of the one that caused it. So if an earlier
   * leader has had this one, those that are forgotten by now ended as it needs.
   */
  add(run: JobRun, isResumed: boolean): void {
    for (const dependency of run.record.dependencies ?? []) {
      const { token, state: end = this.#ends.get(token) } = dependency;
      const isOpen = end === undefined && this.#ends.has(token);
      if (end ? isMet(dependency, end) : !isOpen && isResumed) continue;
      run.awaited.add(dependency);
      if (!isOpen) this.#cancel(run, dependency, end);
      else this.#waiters.set(token, (this.#waiters.get(token) ?? new Map<Dependency, JobRun>()).set(dependency, run));
    }
  }

  noteEnd({ record, awaited }: JobRun, end: JobState): void {
    this.note(record, end);
    for (const dependency of awaited) this.#waiters.get(dependency.token)?.delete(dependency);
    for (const [dependency, run] of this.#waiters.get(record.token) ?? []) {
      if (!isMet(dependency, end)) this.#cancel(run, dependency, end);
      else if (run.awaited.delete(dependency) && run.awaited.size === 0) this.#later(run, () => run.ask());
    }
    this.#waiters.delete(record.token);
    this.settle();
  }

  settle(): void {
    if (this.#isSettling) return;
    this.#isSettling = true;
    for (const step of this.#steps) step();
    this.#steps.length = 0;
    this.#isSettling = false;
  }

  #cancel(run: JobRun, dependency: Dependency, end: JobState | undefined): void {
    const fate = end ? (ENDS[end] ?? "was killed") : "is forgotten";
    this.#later(run, () => run.kill(`${CAN_NEVER_START}: ${describeWait(dependency)}, and that ${fate}`));
  }

  #later(run: JobRun, step: () => void): void {
    this.#steps.push(() => this.#ends.get(run.record.token) ?? step());
  }
}
