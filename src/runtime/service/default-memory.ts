import { FairlotError } from "../../engine/errors.js";
import { statedNames } from "../../engine/resources/parse.js";
import { Resources } from "../../engine/resources/resources.js";
import type { JobRequest } from "../cluster/job-request.js";
import type { JobSpec } from "../cluster/job-spec.js";
import type { Job } from "../cluster/types.js";
import { DEFAULT_MEM } from "./home.js";

/** A task without `mem` has no limit, and could take the memory of all the others. `known` is the job of that id. */
export function withMemory(
  request: JobRequest,
  { resources: stated = "" }: JobSpec,
  known: Job | undefined,
): JobRequest {
  const resources = Resources.parse(request.resources);
  // One that was stored without can only be repeated, not made.
  if (resources.get("mem") > 0 || known?.resources.get("mem") === 0) return request;
  if (statedNames(stated).includes("mem")) {
    throw new FairlotError(
      "INVALID_RESOURCES",
      `mem must be above 0, since it is the task's limit; ${DEFAULT_MEM} if left out`,
    );
  }
  return { ...request, resources: String(resources.add({ mem: DEFAULT_MEM })) };
}
