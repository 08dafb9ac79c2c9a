// A job, as an entry of a file.
import { checkWithLibrary, InputError, type Place } from "../../files/input-error.js";
import { fields } from "../../files/schemas.js";
import type { Path } from "../../files/yaml-file.js";
import { checkJob } from "../cluster/job-request.js";
import { JOB_SCHEMA, type JobSpec } from "../cluster/job-spec.js";
import { readersOf } from "./section.js";

/** Pass what it parses to `checkJobEntry`. */
export const jobEntry = fields(readersOf(JOB_SCHEMA));

/** Paths start within the entry. */
export function checkJobEntry(entry: Record<keyof JobSpec, unknown>, placeOf: (path: Path) => Place): JobSpec {
  if (entry.resources === undefined && entry.gpuShare === undefined) {
    throw new InputError(placeOf(["resources"]), 'is missing; expected resources such as "cpus:1;mem:1GiB"');
  }
  checkWithLibrary(entry, checkJob, placeOf);
  return entry as JobSpec;
}
