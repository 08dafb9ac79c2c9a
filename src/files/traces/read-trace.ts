import { stat } from "node:fs/promises";
import { getHeapStatistics } from "node:v8";
import TinyQueue from "tinyqueue";
import { checkId, compareText } from "../../engine/checks.js";
import { objectOf, oneOf } from "../../engine/fields.js";
import { InputError } from "../input-error.js";
import { FORMATS, rowsOf } from "./formats.js";
import { TraceMetadata } from "./metadata.js";
import type { Trace, TraceFormat, TraceJob, TraceSummary } from "./types.js";

/** Puts `9` before `10`, and the tasks of an array, `9_10`, between them. */
const BY_NUMBERS = new Intl.Collator("en", { numeric: true });
/** Over twice what a usual job takes, so that a refusal comes before the heap is full. */
const HEAP_BYTES_PER_JOB = 1024;

const checkOptions = objectOf({ format: oneOf(FORMATS) });

/** The jobs of a file, plain or gzipped. Its format is detected unless it is given. */
export function readTrace(path: string, options: { format?: TraceFormat | undefined } = {}): Trace {
  const { format } = checkOptions("the options", options);
  return new TraceFile(checkId("a trace's path", path), format);
}

/**
 * A first reading finds any fault, and how far the rows are out of order. The others then hold back only that much,
 * so that memory does not grow with a file that is roughly sorted.
 *
 * @internal
 */
export class TraceFile implements Trace {
  readonly #format: TraceFormat | undefined;
  #summary: TraceSummary | undefined;

  constructor(
    readonly path: string,
    format: TraceFormat | undefined,
    known?: TraceSummary,
  ) {
    this.#format = format;
    this.#summary = known;
  }

  async summary({ signal }: { signal?: AbortSignal | undefined } = {}): Promise<TraceSummary> {
    return (this.#summary ??= await this.#summarize(signal));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<TraceJob, void> {
    const { format, disorderSeconds } = await this.summary();
    const held = new TinyQueue<TraceJob>([], inOrderOfSubmission);
    const mostHeld = Math.floor(getHeapStatistics().heap_size_limit / HEAP_BYTES_PER_JOB);
    let latest = -Infinity;
    for await (const job of await rowsOf(this.path, format, new TraceMetadata())) {
      if ("skipped" in job) continue;
      held.push(job);
      if (held.length > mostHeld) throw tooManyToSort(this.path, mostHeld, disorderSeconds);
      latest = Math.max(latest, job.submitSeconds);
      for (let first = held.peek(); first && latest - first.submitSeconds > disorderSeconds; first = held.peek()) {
        held.pop();
        yield first;
      }
    }
    for (let first = held.pop(); first; first = held.pop()) yield first;
  }

  async #summarize(signal: AbortSignal | undefined): Promise<TraceSummary> {
    const file = this.path;
    const stats = await stat(file).catch(() => undefined);
    if (stats && !stats.isFile() && !stats.isDirectory()) {
      throw new InputError({ file }, "a trace is read more than once, so it cannot be a pipe; save it to a file");
    }
    const metadata = new TraceMetadata();
    const reasons = new Map<string, number>();
    let [jobs, latest, disorderSeconds] = [0, -Infinity, 0];
    for await (const job of await rowsOf(file, this.#format, metadata)) {
      signal?.throwIfAborted();
      if ("skipped" in job) {
        reasons.set(job.skipped, (reasons.get(job.skipped) ?? 0) + 1);
        continue;
      }
      jobs++;
      latest = Math.max(latest, job.submitSeconds);
      disorderSeconds = Math.max(disorderSeconds, latest - job.submitSeconds);
    }
    const { format = "csv", agents, hasTimes, ignoredColumns } = metadata;
    const skipped = [...reasons].sort(([a], [b]) => compareText(a, b));
    if (jobs === 0) {
      throw new InputError(
        { file },
        `there are no jobs in it${skipped.map(([reason, rows]) => `; ${reason}: ${rows}`).join("")}`,
      );
    }
    return {
      format,
      jobs,
      skipped: Object.fromEntries(skipped),
      ignoredColumns,
      hasTimes,
      disorderSeconds,
      ...(agents && { agents }),
    };
  }
}

function tooManyToSort(file: string, most: number, disorderSeconds: number): InputError {
  const [cause, advice] =
    disorderSeconds > 0
      ? [`its rows are up to ${disorderSeconds} s out of order`, "sort the file by the time of submission"]
      : ["its jobs come all at once", "shorten the file"];
  const problem = `${cause}, which is over the limit of ${most} jobs to sort in memory`;
  return new InputError({ file }, `${problem}; ${advice}, or raise Node's --max-old-space-size`);
}

/** Ties go by id, so that the order of the rows does not matter. */
function inOrderOfSubmission(a: TraceJob, b: TraceJob): number {
  return a.submitSeconds - b.submitSeconds || BY_NUMBERS.compare(a.id, b.id) || compareText(a.id, b.id);
}
