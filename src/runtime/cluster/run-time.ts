// A queue's default and longest run times, applied to a job.
import { omit } from "../schema.js";
import type { JobRequest } from "./job-request.js";
import { type QueueAccess, checkTimeout } from "./queue-access.js";
import type { JobRecord } from "./records.js";
import { SURROUNDINGS_FIELDS } from "./surroundings.js";

type Timed = Pick<JobRecord, "request" | "hasDefaultTimeout">;

export function withRunTime(request: JobRequest, access: QueueAccess): Timed {
  const { timeoutSeconds = access.defaultTimeoutSeconds } = request.program;
  checkTimeout(access, timeoutSeconds);
  if (timeoutSeconds === (request.program.timeoutSeconds ?? Infinity)) return { request };
  return { request: { ...request, program: { ...request.program, timeoutSeconds } }, hasDefaultTimeout: true };
}

/** What a job that is submitted again must equal, even from elsewhere, or if its queue's default has changed. */
export function statedRequestOf({ request, hasDefaultTimeout, stated }: JobRecord): JobRequest {
  const program = stated ? { ...omit(request.program, SURROUNDINGS_FIELDS), ...stated } : request.program;
  return { ...request, program: hasDefaultTimeout ? omit(program, ["timeoutSeconds"]) : program };
}
