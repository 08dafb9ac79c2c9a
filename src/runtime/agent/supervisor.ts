import { setTimeout as sleep } from "node:timers/promises";
import { show } from "../../engine/checks.js";
import type { Warning } from "../../engine/common/warning.js";
import { Alarm } from "../../system/alarm.js";
import { messageOf } from "../../system/failures.js";
import type { Session } from "../../system/session.js";
import { MemoryPeak } from "./cgroups/memory-peak.js";
import type { TaskCgroups } from "./cgroups/task-cgroups.js";
import type { Entries, Journal, Launch, Stop } from "./journal.js";
import { CANNOT_RUN, outcomeOf, withOutputLoss } from "./outcome.js";
import { Processes } from "./processes.js";
import type { Output } from "./task-output.js";
import type { PerfSample, TaskResult, Usage } from "./types.js";
import type { StartFault } from "./unrunnable.js";

const POLL_MS = 10;
const DESTROY_MS = 30_000;
/** A peak is recorded for the next agent when it has grown by this factor. */
const PEAK_STEP = 1.05;

export interface StartedTask {
  launch: Launch;
  journal: Journal;
  cgroups: TaskCgroups;
  output: Output;
  /** None if an earlier agent started it. */
  wrapper?: Session;
  /** Why it could not start, if that is so. */
  diagnose?: () => Promise<StartFault | undefined>;
  warn: (warning: Warning) => void;
}

/** Sees one task from its start, or from its recovery, to its end. */
export class Supervisor {
  /** It resolves without a result if the agent detaches first. */
  readonly ended: Promise<TaskResult | undefined>;
  perfSample: PerfSample | undefined;
  readonly #started: StartedTask;
  readonly #processes: Processes;
  readonly #timeLimit = new Alarm(() => this.stop("timeout"));
  readonly #nextSignal = new Alarm(() => this.check());
  readonly #peak = new MemoryPeak();
  #recordedPeakMiB = 0;
  #stop: Stop | undefined;
  #owesSigterm = false;
  /** Whether there is a process that a SIGTERM would reach. */
  #hasBegun = false;
  #phase: "running" | "ending" | "abandoned" = "running";
  #isDetaching = false;
  #leavesGrace = false;
  #settle!: (result: Promise<TaskResult | undefined> | undefined) => void;

  constructor(started: StartedTask) {
    const { launch, journal, wrapper } = (this.#started = started);
    this.#processes = new Processes(started.cgroups);
    this.ended = new Promise((resolve) => (this.#settle = resolve));
    this.#timeLimit.set(launch.startedAt + (launch.timeoutSeconds ?? Infinity) * 1000);
    if (wrapper) {
      this.#processes.noteWrapper(wrapper.pid);
      void wrapper.status.then((status) => this.#end(status));
    } else {
      const { stop, peakMemoryMiB = 0 } = journal.read();
      this.#stop = stop;
      this.#peak.mib = this.#recordedPeakMiB = peakMemoryMiB;
      this.check();
    }
  }

  get perfName(): string | undefined {
    return this.#phase === "running" ? this.#started.cgroups.perfName : undefined;
  }

  /** Whether its end is under way. */
  get isEnding(): boolean {
    return this.#phase === "ending";
  }

  usage(until = Date.now()): Usage {
    const usage: Usage = { wallSeconds: Math.max(0, until - this.#started.launch.startedAt) / 1000 };
    this.#guard(() => Object.assign(usage, this.#started.cgroups.usage(), this.#sampleMemory()));
    return this.perfSample ? { ...usage, perf: this.perfSample } : usage;
  }

  /** Looks for what gives no event: the end of a wrapper that is not a child, and on v1 an OOM kill. */
  check(): void {
    const { cgroups, wrapper } = this.#started;
    if (!wrapper || this.#owesSigterm) this.#catchUp();
    if (this.#phase === "running" && this.#guard(() => cgroups.hasMetOom)) this.stop("oom", 0);
    if (this.#phase === "running") this.#guard(() => this.#trackPeak());
    this.#sendWhatIsDue();
  }

  /** The first cause stands. A later call can only shorten the grace period. */
  stop(cause: Stop["cause"], graceSeconds = this.#started.launch.graceSeconds): void {
    const earlier = this.#stop;
    const killAt = Date.now() + graceSeconds * 1000;
    // A task that has ended by itself keeps its result, even if the news has yet to arrive.
    this.#catchUp();
    if (this.#phase === "abandoned" || (earlier ? earlier.killAt <= killAt : this.#phase === "ending")) return;
    const stop = (this.#stop = { cause: earlier?.cause ?? cause, killAt });
    if (this.#phase === "ending") return;
    this.#guard(() => this.#started.journal.add({ stop }));
    this.#owesSigterm ||= !earlier;
    this.#sendWhatIsDue();
  }

  /** Leaves the task to the next agent, unless it is about to end. With `leavesGrace`, also one in its grace period. */
  detach(leavesGrace: boolean): void {
    this.#isDetaching = true;
    this.#leavesGrace = leavesGrace;
    if (!this.#stop) this.#abandon();
    else this.#sendWhatIsDue();
  }

  #abandon(): void {
    if (this.#phase !== "running") return;
    this.#phase = "abandoned";
    this.#started.output.handOver();
    this.#timeLimit.clear();
    this.#nextSignal.clear();
    this.#settle(undefined);
  }

  #sampleMemory(): Partial<Usage> {
    const sample = this.#started.cgroups.sampleMemory();
    return sample ? { memoryMiB: sample.own, peakMemoryMiB: this.#peak.note(sample) } : {};
  }

  #trackPeak(): void {
    const { peakMemoryMiB = 0 } = this.#sampleMemory();
    if (peakMemoryMiB <= Math.max(1, PEAK_STEP * this.#recordedPeakMiB)) return;
    this.#recordedPeakMiB = peakMemoryMiB;
    this.#started.journal.add({ peakMemoryMiB });
  }

  /** Learns from the journal how far the wrapper has got. */
  #catchUp(): void {
    const { journal, wrapper } = this.#started;
    if (this.#phase !== "running") return;
    const isAlive = wrapper !== undefined || this.#guard(() => journal.isWrapperAlive) !== false;
    const { launch, pid, exitCode } = this.#guard(() => journal.read()) ?? {};
    if (isAlive) this.#processes.noteWrapper(pid);
    // A journal that cannot be read must not hold a signal back.
    this.#hasBegun = pid !== undefined || !launch;
    if (!isAlive || exitCode !== undefined) this.#end(undefined);
  }

  /** SIGKILL is repeated at each check, since a task that is only starting can miss one. */
  #sendWhatIsDue(): void {
    if (this.#phase !== "running" || !this.#stop) return;
    const { killAt } = this.#stop;
    if (Date.now() >= killAt) return this.#guard(() => this.#processes.signal("SIGKILL"));
    if (this.#owesSigterm && this.#hasBegun) {
      this.#owesSigterm = false;
      this.#guard(() => this.#processes.signal("SIGTERM"));
    }
    // The next agent finds `killAt` in the journal, but sends no SIGTERM.
    if (this.#leavesGrace && !this.#owesSigterm) this.#abandon();
    else this.#nextSignal.set(this.#owesSigterm ? Math.min(Date.now() + POLL_MS, killAt) : killAt);
  }

  #end(wrapperStatus: number | undefined): void {
    if (this.#phase !== "running") return;
    this.#phase = "ending";
    this.#timeLimit.clear();
    this.#nextSignal.clear();
    this.#settle(this.#cleanUp(wrapperStatus));
  }

  async #cleanUp(wrapperStatus: number | undefined): Promise<TaskResult | undefined> {
    const { launch, journal, cgroups, wrapper, output, diagnose } = this.#started;
    // The grace period is for all of its processes, not only the first.
    while (Date.now() < (this.#stop?.killAt ?? 0) && this.#guard(() => this.#processes.areAlive)) {
      // Once the wrapper has gone, only cgroups lead the next agent to the rest.
      if (this.#leavesGrace && cgroups.exist) {
        output.handOver();
        return undefined;
      }
      await sleep(POLL_MS);
    }
    this.#processes.killStragglers();
    const recorded: Entries = this.#guard(() => journal.read()) ?? {};
    const changedAt = wrapper || recorded.exitCode === undefined ? undefined : this.#guard(() => journal.changedAt);
    const finishedAt = Math.round(changedAt ?? Date.now());
    const usage = this.usage(finishedAt);
    // Destroying the cgroups takes their counters with it.
    if (usage.oomKills && !this.#stop) this.#guard(() => journal.add({ stop: { cause: "oom", killAt: finishedAt } }));
    if (!(await this.#destroyCgroups())) return undefined;
    const hadRelay = await output.finish().catch((error: unknown) => this.#warn(messageOf(error)));
    // The relay may have added to it.
    const { outputLimitMiB, outputLost = output.isLost } =
      (hadRelay === false ? undefined : this.#guard(() => journal.read())) ?? recorded;
    const exitCode = recorded.exitCode ?? wrapperStatus;
    const entries = { ...recorded, exitCode, stop: this.#stop };
    const fault = !this.#stop && CANNOT_RUN.includes(exitCode ?? 0) ? await diagnose?.() : undefined;
    const outcome = withOutputLoss(outcomeOf(launch, entries, usage, fault), { outputLimitMiB, outputLost });
    const result = {
      ...outcome,
      exitCode: fault?.of === "cwd" ? undefined : exitCode,
      usage,
      finishedAt,
      ...(fault?.missingPaths && { missingPaths: fault.missingPaths }),
    };
    this.#guard(() => journal.add({ result }));
    return result;
  }

  /** What a process that cannot be killed holds must not be given out again, so this goes on for as long as it takes. */
  async #destroyCgroups(): Promise<boolean> {
    try {
      while (!(await this.#started.cgroups.destroy(DESTROY_MS))) {
        this.#warn(`it has processes that SIGKILL has not ended in ${DESTROY_MS / 1000} s`);
        if (this.#isDetaching) return false;
      }
    } catch (error) {
      this.#warn(messageOf(error));
    }
    return true;
  }

  /** A full disk or a failed reading must not keep a task from its end. */
  #guard<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      this.#warn(messageOf(error));
      return undefined;
    }
  }

  #warn(problem: string): void {
    this.#started.warn({ code: "SUPERVISION_FAILED", message: `task ${show(this.#started.launch.id)}: ${problem}` });
  }
}
