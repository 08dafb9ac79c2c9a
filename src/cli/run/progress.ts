import type { Attempt, Job } from "../../runtime/cluster/index.js";
import { formatDuration } from "../../wording/text.js";
import { type JobReport, isSkipped, stateWord, taskName } from "./outcome.js";
import type { Screen } from "../screen.js";

/** Looking at a job takes time in proportion to its tasks, so changes are gathered for this long. */
const GATHER_MS = 100;
const CLOCK_MS = 1000;
const STATUS_WORDS = ["running", "pending", "finished", "failed", "killed", "skipped"];

interface Event {
  at: number;
  line: string;
}

/** Shows what happens: on a terminal as counts of tasks, and otherwise as a line for each start and end. */
export class ProgressDisplay {
  readonly #startedAt = performance.now();
  readonly #changed = new Set<Job>();
  /** For each task, its state's word and the last step that was told. Attempt N starts at 2N and ends at 2N + 1. */
  readonly #seen = new Map<Job, { word: string; step: number }[]>();
  readonly #counts = new Map<string, number>();
  readonly #clock = setInterval(() => this.#drawStatus(), CLOCK_MS).unref();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly reportOf: (job: Job) => JobReport,
  ) {}

  get #seconds(): number {
    return (performance.now() - this.#startedAt) / 1000;
  }

  noteChange(job: Job): void {
    this.#changed.add(job);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const events = [...this.#changed].flatMap((job) => this.#newsOf(job));
    this.#changed.clear();
    if (this.screen.isLive) this.#drawStatus();
    else for (const { line } of events.sort((a, b) => a.at - b.at)) this.screen.tell(line);
  }

  close(): void {
    this.flush();
    clearInterval(this.#clock);
    this.screen.showStatus("");
  }

  #newsOf(job: Job): Event[] {
    const before = this.#seen.get(job);
    const events: Event[] = [];
    const report = this.reportOf(job);
    const skips = isSkipped(report);
    if (skips && !before?.some(({ word }) => word === "skipped")) {
      events.push({ at: job.finishedAt ?? 0, line: `skipped ${job.id}: ${report.message ?? ""}` });
    }
    const seen = report.tasks.map((task) => {
      const last = before?.[task.index];
      const word = skips ? "skipped" : task.state === "TASK_STARTING" ? "running" : stateWord(task);
      if (last) this.#count(last.word, -1);
      this.#count(word, 1);
      let step = last?.step ?? 0;
      for (const [offset, attempt] of [...task.earlier, task].entries()) {
        const number = task.attempt - task.earlier.length + offset;
        const name = `${taskName(job.id, job.count, task.index)}${number > 1 ? ` (attempt ${number})` : ""}`;
        const { startedAt, finishedAt } = attempt;
        if (startedAt !== undefined && step < 2 * number) {
          events.push({ at: startedAt, line: `started ${name}` });
          step = 2 * number;
        }
        const hasEnded = finishedAt !== undefined || job.finishedAt !== undefined;
        if (hasEnded && !skips && step <= 2 * number) {
          events.push({ at: finishedAt ?? job.finishedAt ?? 0, line: describeEnd(name, attempt) });
          step = 2 * number + 1;
        }
      }
      return { word, step };
    });
    this.#seen.set(job, seen);
    return events;
  }

  #count(word: string, change: number): void {
    this.#counts.set(word, (this.#counts.get(word) ?? 0) + change);
  }

  #drawStatus(): void {
    const parts = STATUS_WORDS.filter((word) => this.#counts.get(word)).map(
      (word) => `${this.#counts.get(word) ?? 0} ${word}`,
    );
    if (parts.length > 0) this.screen.showStatus(`[${formatDuration(Math.floor(this.#seconds))}] ${parts.join(", ")}`);
  }
}

function describeEnd(name: string, attempt: Attempt): string {
  const { usage, message } = attempt;
  const time = usage ? ` after ${formatDuration(usage.wallSeconds)}` : "";
  return `${stateWord(attempt)} ${name}${time}${message === undefined ? "" : `: ${message}`}`;
}
