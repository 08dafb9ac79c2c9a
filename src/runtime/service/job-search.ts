import { queueName } from "../../wording/jobs.js";
import type { Job } from "../cluster/types.js";

/** It looks only at what every caller may see, so that no search tells anything of a command. */
export function searchFor(text = ""): (job: Job) => boolean {
  if (text === "") return () => true;
  const sought = text.toLowerCase();
  const has = (field: string): boolean => field.toLowerCase().includes(sought);
  return ({ id, name = "", user, queue }) => has(id) || has(name) || has(user) || has(queueName(queue));
}
