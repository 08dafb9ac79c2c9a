import { type Report, keys } from "../records.js";
import type { Outbox } from "../store/outbox.js";
import type { JobRun, PlacedTask } from "./job-run.js";
import type { PlacedTasks } from "./placed-tasks.js";

const LEAST_USERS = 2;
const REMEMBER_MS = 10 * 60_000;
/** A task that cannot start may be reported as running for a moment. */
const SURELY_STARTED_MS = 10_000;
/** Everyone can read it, so it names no job's path. */
const FAULT = "it may lack a mount: several users' jobs that run elsewhere find no cwd or program on it";

interface Miss {
  run: JobRun;
  at: number;
}

/**
 * Drains an agent on which the jobs of several users lack their files, though they run elsewhere, and nothing else has
 * started since. The agent lifts that itself: see agent-health.ts.
 */
export class MissingMounts {
  /** By agent, and then by user. */
  readonly #misses = new Map<string, Map<string | undefined, Miss>>();
  readonly #haveMissed = new WeakSet<JobRun>();
  readonly #haveRun = new WeakSet<JobRun>();
  readonly #faulty = new Set<string>();

  constructor(
    private readonly placements: PlacedTasks,
    private readonly activeIds: () => string[],
    private readonly outbox: Outbox,
  ) {}

  noteFault(agentId: string, isFaulty: boolean): void {
    if (isFaulty) this.#faulty.add(agentId);
    else this.#faulty.delete(agentId);
    this.#misses.delete(agentId);
  }

  noteEnd({ run, agentId }: PlacedTask, { lacksMount, exitCode, reason }: Report): void {
    if (lacksMount) {
      const misses = this.#misses.get(agentId) ?? new Map<string | undefined, Miss>();
      const { user } = run.record.request;
      this.#misses.set(agentId, misses.set(user, { run, at: Date.now() }));
      this.#haveMissed.add(run);
      this.#review(agentId, misses);
    } else if (exitCode !== undefined && reason !== "REASON_COMMAND_NOT_FOUND") {
      this.#misses.delete(agentId);
      if (this.#haveRun.has(run)) return;
      this.#haveRun.add(run);
      if (this.#haveMissed.has(run)) for (const [id, misses] of this.#misses) this.#review(id, misses);
    }
  }

  #review(agentId: string, misses: Map<string | undefined, Miss>): void {
    for (const [user, { at }] of misses) if (at < Date.now() - REMEMBER_MS) misses.delete(user);
    if (misses.size < LEAST_USERS) return;
    const proven = [...misses.values()].filter(({ run }) => this.#runsElsewhere(run));
    if (proven.length < LEAST_USERS) return;
    const since = proven.reduce((least, { at }) => Math.min(least, at), Infinity);
    if (this.placements.on(agentId).some((each) => hasStarted(each, since))) return;
    // Files that most machines lack are not the machines' fault.
    const sound = this.activeIds().filter((id) => !this.#faulty.has(id));
    if (!sound.includes(agentId) || this.#faulty.size + 1 > sound.length - 1) return;
    this.noteFault(agentId, true);
    this.outbox.send({ key: keys.fault(agentId), value: FAULT });
  }

  #runsElsewhere(run: JobRun): boolean {
    return this.#haveRun.has(run) || [...run.placements.values()].some((each) => hasStarted(each, 0));
  }
}

function hasStarted({ run, assignment }: PlacedTask, since: number): boolean {
  const startedAt = run.tasks.get(assignment.index)?.task.startedAt ?? Infinity;
  return startedAt >= since && startedAt < Date.now() - SURELY_STARTED_MS;
}
