import { checkFields, checkId, checkList, checkRecord, mismatch, show } from "../../engine/checks.js";
import { at, within } from "../../engine/errors.js";
import { checkAsks } from "../../engine/scheduler/asks.js";
import { checkPriority } from "../../engine/scheduler/queue-checks.js";
import { blame, InputError, type Place } from "../input-error.js";
import type { Entry } from "./metadata.js";
import type { TraceJob } from "./types.js";

const JOB_FIELDS = ["id", "submitSeconds", "durationSeconds", "queue", "user", "priority", "asks"] as const;
/** Milliseconds are exact well beyond it, and a date in milliseconds since 1970 is above it. */
const MAX_SECONDS = 1e12;

/** The scheduler checks what is in the asks. */
export function checkTraceJob(job: unknown): TraceJob {
  const { id, submitSeconds, durationSeconds, queue, user, priority, asks } = checkFields("a job", job, JOB_FIELDS);
  at("id", () => checkId("a job's id", id));
  if (!Number.isFinite(submitSeconds)) {
    mismatch(`submitSeconds of job ${show(id)}`, "a finite number", submitSeconds, { path: ["submitSeconds"] });
  }
  if (!Number.isFinite(durationSeconds) || (durationSeconds as number) < 0) {
    mismatch(`durationSeconds of job ${show(id)}`, "a finite number of 0 or more", durationSeconds, {
      path: ["durationSeconds"],
    });
  }
  if (queue !== undefined) at("queue", () => checkId("a job's queue", queue));
  if (user !== undefined) at("user", () => checkId("a job's user", user));
  if (priority !== undefined) at("priority", () => checkPriority("priority", priority));
  at("asks", () => checkList("a job's asks", asks, (ask) => checkRecord("an ask", ask)));
  return job as TraceJob;
}

/** What holds for a row in any format, checked while its line is known. */
export function checkEntry<Read extends Entry>(entry: Read, place: Place): Read {
  if ("skipped" in entry) return entry;
  const seconds = Math.max(Math.abs(entry.submitSeconds), entry.durationSeconds);
  if (seconds > MAX_SECONDS) {
    throw new InputError(place, `${seconds} seconds is over the limit of 10^12; is the time in a smaller unit?`);
  }
  try {
    checkAsks(entry.asks);
  } catch (error) {
    throw blame(within("asks", error), place);
  }
  return entry;
}
