import { randomBytes } from "node:crypto";
import { PROGRAM_FIELDS, checkProgram } from "../agent/program.js";
import { checkBetween, checkBoolean, checkFields, checkId, checkWholeBetween, mismatch } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { Resources, type ResourcesInput } from "../../engine/resources/resources.js";
import { checkAsks } from "../../engine/scheduler/asks.js";
import { checkPriority } from "../../engine/scheduler/queue-checks.js";
import type { ApplicationSpec, Ask } from "../../engine/scheduler/types.js";
import type { JobRequest } from "./records.js";
import { reworded } from "./wording.js";

const FIELDS = [
  ...(["id", "resources", "gpuShare", "queue", "user", "priority", "count", "gang", "retries"] as const),
  ...(["estimateSeconds", "partition", "constraints", ...PROGRAM_FIELDS] as const),
];
const LONGEST_NAME = 256;
const MOST_TASKS = 100_000;
const MOST_RETRIES = 1_000_000;
/** Linux passes no longer argument to a program. */
const MOST_BYTES = 128 * 1024;

export function newToken(): string {
  return randomBytes(6).toString("hex");
}

/** All that can be checked without a scheduler. The result is plain data, as it will be read back from the store. */
export function checkJob(spec: unknown): JobRequest {
  const fields = checkFields("a job", spec, FIELDS);
  const { id = `job-${newToken()}`, user = "default", count = 1, gang = false, retries = 0 } = fields;
  const { queue, priority, resources, gpuShare, estimateSeconds, partition, constraints } = fields;
  const program = checkProgram(fields);
  reworded(() => checkAsks([{ resources, gpuShare, partition, constraints }]));
  const text = JSON.stringify({
    id: checkName("a job's id", id),
    program,
    resources: String(Resources.parse((resources ?? "") as ResourcesInput)),
    queue: queue === undefined ? queue : checkId("queue", queue),
    user: checkName("user", user),
    priority: priority === undefined ? priority : checkPriority("priority", priority),
    count: checkWholeBetween("count", count, 1, MOST_TASKS),
    gang: checkBoolean("gang", gang),
    retries: checkWholeBetween("retries", retries, 0, MOST_RETRIES),
    estimateSeconds:
      estimateSeconds === undefined ? undefined : checkBetween("estimateSeconds", estimateSeconds, 0, 1e12),
    ...{ gpuShare, partition, constraints },
  });
  const bytes = Buffer.byteLength(text);
  if (bytes > MOST_BYTES) {
    throw new FairlotError(
      "LIMIT_EXCEEDED",
      `a job may have ${MOST_BYTES} bytes, not ${bytes}; pass the data in a file`,
    );
  }
  return JSON.parse(text) as JobRequest;
}

export function checkName(what: string, value: unknown): string {
  const name = checkId(what, value);
  if (name.length <= LONGEST_NAME && !/\p{Surrogate}/u.test(name)) return name;
  return mismatch(what, `well-formed text of at most ${LONGEST_NAME} characters`, name);
}

export function applicationOf(request: JobRequest, queue: string | undefined): ApplicationSpec {
  const { id, user, priority } = request;
  return { id, queue, user, priority, asks: [askOf(request, 0)] };
}

export function askOf(request: JobRequest, count: number): Ask {
  const { resources, gpuShare, gang, partition, constraints, program } = request;
  const estimateSeconds = request.estimateSeconds ?? program.timeoutSeconds;
  return { resources, gpuShare, gang, partition, constraints, estimateSeconds, count };
}
