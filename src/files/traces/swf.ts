// The Standard Workload Format of the Parallel Workloads Archive: 18 numbers a job, with -1 for what is unknown.
import { InputError, quote } from "../input-error.js";
import { readLines } from "../lines.js";
import { readNumber } from "../numbers.js";
import { checkEntry } from "./check-job.js";
import type { Entry, TraceMetadata } from "./metadata.js";

const FIELD_COUNT = 18;
const FIELDS = { job: 0, submit: 1, run: 3, allocated: 4, requested: 7, estimate: 8, status: 10, user: 11, queue: 14 };
/** A job that was swapped out has a line for the whole, and one with such a status for each part. */
const PART_STATUSES = [2, 3, 4];
/** A spreadsheet may have saved it with the others. */
const SEPARATORS = [/\s+/, ";", ","];
const COMMENT = /^"?[;#]/;
const SIZE_IN_HEADER = /^\W*Max(Procs|Nodes)[^\w-]+(\d+)/i;
const PROCESSOR = "cpus:1";

export function isSwfLine(text: string): boolean {
  return SIZE_IN_HEADER.test(text) || (fieldsOf(text)?.every((field) => /^-?[\d.,]+$/.test(field)) ?? false);
}

export function readSwf(file: string, metadata: TraceMetadata): AsyncGenerator<Entry, void> {
  let hasProcs = false;
  let hasRows = false;
  return readLines(file, (text, line) => {
    const [, what, size = ""] = SIZE_IN_HEADER.exec(text) ?? [];
    if (what !== undefined && !hasProcs && Number(size) > 0) {
      metadata.agents = [{ id: "machine", resources: `cpus:${size}` }];
      hasProcs = what.toLowerCase() === "procs";
    }
    // Before the first job, whatever does not start with a number is a title.
    if (COMMENT.test(text) || /^,*$/.test(text) || (!hasRows && !/^\d[\d.]*[\s;,]+-?\d/.test(text))) return undefined;
    hasRows = true;
    const fields = fieldsOf(text);
    if (!fields)
      throw new InputError({ file, line }, `expected the ${FIELD_COUNT} numbers of a job, but found ${quote(text)}`);
    const numberIn = (field: keyof typeof FIELDS): number => {
      const reading = readNumber(fields[FIELDS[field]] ?? "", true);
      if ("problem" in reading)
        throw new InputError({ file, line, path: [`field ${FIELDS[field] + 1}`] }, reading.problem);
      return reading.value;
    };
    return checkEntry(entryOf(numberIn), { file, line });
  });
}

function fieldsOf(text: string): string[] | undefined {
  for (const separator of SEPARATORS) {
    const fields = text.split(separator, FIELD_COUNT);
    if (fields.length === FIELD_COUNT) return fields.map((field) => field.trim());
  }
  return undefined;
}

function entryOf(numberIn: (field: keyof typeof FIELDS) => number): Entry {
  if (PART_STATUSES.includes(numberIn("status"))) return { skipped: "a part of a job" };
  const [submitSeconds, run, requested, estimate] = [
    numberIn("submit"),
    numberIn("run"),
    numberIn("requested"),
    numberIn("estimate"),
  ];
  const count = Math.ceil(requested > 0 ? requested : numberIn("allocated"));
  if (submitSeconds < 0) return { skipped: "no submit time" };
  if (run <= 0) return { skipped: "no run time" };
  if (count <= 0) return { skipped: "no processors" };
  const estimateSeconds = estimate > 0 ? estimate : run;
  const nameIn = (field: "user" | "queue"): string | undefined =>
    numberIn(field) < 0 ? undefined : String(numberIn(field));
  return {
    id: String(numberIn("job")),
    submitSeconds,
    durationSeconds: Math.min(run, estimateSeconds),
    queue: nameIn("queue"),
    user: nameIn("user"),
    asks: [{ resources: PROCESSOR, count, gang: true, estimateSeconds }],
  };
}
