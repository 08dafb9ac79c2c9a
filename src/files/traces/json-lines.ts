// Fairlot's own JSON Lines: a line is a job, with `asks` or with the fields of its only ask.
import { checkRecord } from "../../engine/checks.js";
import { messageOf } from "../../system/failures.js";
import { NOT_TEXT, NOT_TEXT_PROBLEM } from "../decode.js";
import { blame, InputError } from "../input-error.js";
import { readLines } from "../lines.js";
import { checkEntry, checkTraceJob } from "./check-job.js";
import type { TraceJob } from "./types.js";

export function readJsonLines(file: string): AsyncGenerator<TraceJob, void> {
  return readLines(file, (text, line) => {
    if (text.startsWith("#") || text.startsWith("//")) return undefined;
    if (text.includes(NOT_TEXT)) throw new InputError({ file, line }, NOT_TEXT_PROBLEM);
    try {
      return checkEntry(jobOf(JSON.parse(text), line), { file, line });
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw blame(error, { file, line });
      throw new InputError({ file, line }, `expected a whole job as JSON on each line: ${messageOf(error)}`);
    }
  });
}

function jobOf(value: unknown, line: number): TraceJob {
  const stated = Object.entries(checkRecord("a job", value)).filter(([, each]) => each !== null && each !== "");
  const fields = Object.fromEntries(stated);
  const { id = `line ${line}`, submitSeconds, durationSeconds, queue, user, priority, ...rest } = fields;
  return checkTraceJob({
    ...{ id: asText(id), submitSeconds, durationSeconds, queue: asText(queue), user: asText(user), priority },
    ...("asks" in rest ? rest : { asks: [rest] }),
  });
}

function asText(value: unknown): unknown {
  return typeof value === "number" ? String(value) : value;
}
