import { type Container, FairlotError, type Resources, type SchedulerSettings, createSchedulerSync } from "fairlot";
import TinyQueue from "tinyqueue";
import { Random } from "../simulate/random.js";
import type { Load, Machines, WaitingJob } from "./types.js";

/** A load sends no more while this many of its jobs wait, so that an overloaded cluster still runs smoothly. */
const MOST_WAITING = 40;

interface Job {
  id: string;
  load: Load;
  /** The leaf's full path. */
  queue: string;
  runSeconds: number;
  waitingSince: number;
  /** Containers that have yet to start, and to end. */
  pending: number;
  unfinished: number;
}

interface Event {
  seconds: number;
  happen(): void;
}

/** Jobs that come, run and end on a real scheduler, by a clock of its own. */
export class Simulation {
  seconds = 0;
  finishedJobs = 0;
  preemptions = 0;
  /** With the scheduler's refusal of the latest job, if any. */
  readonly loads = new Map<Load, string | undefined>();
  readonly scheduler = createSchedulerSync({ clock: () => this.seconds * 1000 });
  readonly #random = new Random(1);
  readonly #events = new TinyQueue<Event>([], (a, b) => a.seconds - b.seconds);
  readonly #jobs = new Map<string, Job>();
  readonly #running = new Map<number, Job>();
  readonly #defaults = this.scheduler.settings();
  #agentCount = 0;
  #jobCount = 0;
  #nextCallAt = Infinity;

  /** What the settings leave out goes back to its default. */
  configure(settings: SchedulerSettings): void {
    this.scheduler.configure({ ...this.#defaults, ...settings });
    this.#schedule();
  }

  setMachines({ count, resources }: Machines): void {
    for (let index = 0; index < Math.max(count, this.#agentCount); index++) {
      const id = `agent-${index + 1}`;
      if (index >= count) this.scheduler.removeAgent(id).lost.forEach((lost) => this.#askAgain(lost));
      else if (index < this.#agentCount) this.scheduler.updateAgent(id, { resources });
      else this.scheduler.addAgent({ id, resources });
    }
    this.#agentCount = count;
    this.#schedule();
  }

  /** Its first job comes at once, and a load whose first job is refused is not added. */
  addLoad(load: Load): void {
    this.#submit(load);
    this.loads.set(load, undefined);
    this.#planArrival(load);
    this.#schedule();
  }

  /** Its jobs go with it. */
  removeLoad(load: Load): void {
    this.loads.delete(load);
    for (const job of this.#jobs.values()) if (job.load === load) this.#finish(job);
    this.#schedule();
  }

  runUntil(seconds: number): void {
    for (;;) {
      const next = Math.min(this.#events.peek()?.seconds ?? Infinity, this.#nextCallAt);
      if (next > seconds) break;
      this.seconds = next;
      while (this.#events.peek()?.seconds === next) this.#events.pop()?.happen();
      this.#schedule();
    }
    this.seconds = seconds;
  }

  get total(): Resources {
    return this.scheduler.queueTree().maximum;
  }

  /** The longest wait first. */
  waiting(): WaitingJob[] {
    const jobs = [...this.#jobs.values()].filter(({ pending }) => pending > 0);
    return jobs
      .sort((a, b) => a.waitingSince - b.waitingSince)
      .flatMap(({ id, queue, load: { user }, waitingSince }) => {
        const [reason] = this.scheduler.explain(id);
        return reason ? [{ ...reason, id, queue, user, waitSeconds: this.seconds - waitingSince }] : [];
      });
  }

  /** In whole seconds, so that no sum of times is rounded. */
  #around(minutes: number): number {
    return Math.ceil(minutes * 30) + this.#random.below(Math.ceil(minutes * 60));
  }

  #planArrival(load: Load): void {
    if (load.everyMinutes === 0) return;
    this.#events.push({ seconds: this.seconds + this.#around(load.everyMinutes), happen: () => this.#arrive(load) });
  }

  #arrive(load: Load): void {
    if (!this.loads.has(load)) return;
    this.#planArrival(load);
    if ([...this.#jobs.values()].filter((job) => job.load === load && job.pending > 0).length >= MOST_WAITING) return;
    try {
      this.#submit(load);
      this.loads.set(load, undefined);
    } catch (error) {
      if (!(error instanceof FairlotError)) throw error;
      this.loads.set(load, error.message);
    }
  }

  #submit(load: Load): void {
    const { user, resources, containers: count, gang } = load;
    const id = `job-${this.#jobCount + 1}`;
    const runSeconds = this.#around(load.runMinutes);
    const asks = [{ resources, count, gang, estimateSeconds: runSeconds }];
    this.scheduler.submit({ id, queue: load.queue, user, asks });
    this.#jobCount++;
    const { queue } = this.scheduler.application(id);
    this.#jobs.set(id, { id, load, queue, runSeconds, waitingSince: this.seconds, pending: count, unfinished: count });
  }

  #schedule(): void {
    const { placed, preempted, nextAt = Infinity } = this.scheduler.schedule();
    for (const container of placed) this.#start(container);
    for (const { id } of preempted) {
      this.scheduler.release(id);
      this.#askAgain(id);
    }
    this.preemptions += preempted.length;
    this.#nextCallAt = preempted.length > 0 ? this.seconds : Math.max(Math.ceil(nextAt / 1000), this.seconds + 1);
  }

  #start({ id, applicationId }: Container): void {
    const job = this.#jobs.get(applicationId);
    if (!job) return;
    job.pending--;
    this.#running.set(id, job);
    this.#events.push({ seconds: this.seconds + job.runSeconds, happen: () => this.#end(id) });
  }

  #end(containerId: number): void {
    const job = this.#running.get(containerId);
    if (!job) return;
    this.#running.delete(containerId);
    this.scheduler.release(containerId);
    if (--job.unfinished > 0) return;
    this.#finish(job);
    this.finishedJobs++;
  }

  /** Work that is cut short starts again from its beginning. */
  #askAgain(containerId: number): void {
    const job = this.#running.get(containerId);
    if (!job) return;
    this.#running.delete(containerId);
    if (job.pending++ === 0) job.waitingSince = this.seconds;
    this.scheduler.ask(job.id, [{ count: 1 }], { add: true, alreadyAccepted: true });
  }

  #finish({ id }: Job): void {
    for (const containerId of this.scheduler.finish(id).lost) this.#running.delete(containerId);
    this.#jobs.delete(id);
  }
}
