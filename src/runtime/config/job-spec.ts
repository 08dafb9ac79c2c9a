// A job, as an entry of a file. The library has the rules.
import { z } from "zod";
import { checkJob } from "../cluster/job-request.js";
import type { JobSpec } from "../cluster/types.js";
import { constraintGroups } from "../../files/constraints.js";
import { checkWithLibrary, InputError, type Place, quote } from "../../files/input-error.js";
import { depending, fields, name, option, optional, resourcesInput, text, textsByName } from "../../files/schemas.js";
import type { Path } from "../../files/yaml-file.js";

const TEXT_FIELDS: readonly unknown[] = ["id", "queue", "user", "command", "env", "cwd", "partition", "constraints"];

const words = z.array(text);
const oneString = z.custom<string[]>(() => false, { error: ({ input }) => describeOneString(String(input)) });

function describeOneString(line: string): string {
  // Splitting at spaces would mangle a line that has quotes, variables or pipes.
  const parts = /^[\w ./:=,@+-]{1,80}$/.test(line) ? line.trim().split(/ +/) : ["program", "argument"];
  const forms = `[${parts.map(quote).join(", ")}], or ["sh", "-c", ${quote(line)}] for a shell's syntax`;
  return `must be a list, since arguments never pass through a shell: write ${forms}`;
}

/** Pass what it parses to `checkJobEntry`. */
export const jobEntry = fields({
  id: optional(name),
  command: depending((input) => (typeof input === "string" ? oneString : words)),
  resources: optional(resourcesInput),
  gpuShare: option,
  queue: optional(name),
  user: optional(name),
  priority: option,
  count: option,
  gang: option,
  retries: option,
  env: optional(textsByName),
  cwd: optional(name),
  timeoutSeconds: option,
  graceSeconds: option,
  estimateSeconds: option,
  maxProcesses: option,
  partition: optional(text),
  constraints: optional(constraintGroups),
} satisfies Record<keyof JobSpec, z.ZodType>);

/** For a format's `isText`. Here and below, paths start within the entry. */
export function isJobText(path: Path): boolean {
  return TEXT_FIELDS.includes(path[0]);
}

export function checkJobEntry(entry: z.output<typeof jobEntry>, placeOf: (path: Path) => Place): JobSpec {
  if (entry.resources === undefined && entry.gpuShare === undefined) {
    throw new InputError(placeOf(["resources"]), 'is missing; expected resources such as "cpus:1;mem:1GiB"');
  }
  checkWithLibrary(entry, checkJob, placeOf);
  return entry as JobSpec;
}
