import { statSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { AGENT_SCHEMA, type FileAgentOptions } from "../../runtime/agent/options.js";
import { CONDITIONS } from "../../runtime/cluster/dependencies.js";
import { JOB_SCHEMA, type JobSpec } from "../../runtime/cluster/job-spec.js";
import { checkClusterOptions } from "../../runtime/cluster/options.js";
import { agentSection, checkAgentSection } from "../../runtime/config/agent-section.js";
import { checkJobEntry, jobEntry } from "../../runtime/config/job-entry.js";
import { isTextIn } from "../../runtime/config/section.js";
import { describeLine, InputError, type Place, quote } from "../../files/input-error.js";
import { checkSettings, isSettingsText, SETTINGS_FIELDS } from "../../files/scheduler-settings.js";
import { fields, optional } from "../../files/schemas.js";
import { type Path, readYamlFile } from "../../files/yaml-file.js";
import { Resources, type SchedulerSettings } from "../../index.js";
import { tolerating } from "../../system/failures.js";
import { checkAdmission } from "./admission.js";
import { refuseResourceTypos } from "./resource-typos.js";

export interface JobsFile {
  settings: SchedulerSettings;
  agent: FileAgentOptions;
  /** For what only starting the agent finds. */
  agentPlace: Place;
  jobs: JobSpec[];
}

/** A cluster takes no more by default. */
const MAX_JOBS = 100_000;
const MAX_TASKS = 1_000_000;

const schema = fields({
  jobs: z
    .array(jobEntry)
    .min(1, "there are none; list some")
    .max(MAX_JOBS, `there are more than the limit of ${MAX_JOBS}`),
  agent: optional(agentSection),
  ...SETTINGS_FIELDS,
});

function isText(path: Path): boolean {
  if (path[0] === "jobs") return isTextIn(JOB_SCHEMA, path.slice(2));
  return path[0] === "agent" ? isTextIn(AGENT_SCHEMA, path.slice(1)) : isSettingsText(path);
}

/** Finds every fault that it can, so that none shows once jobs have started. */
export async function readJobsFile(file: string): Promise<JobsFile> {
  const { value, placeOf } = await readYamlFile(file, { schema, maxMiB: 8, isText });
  const { jobs: entries, agent: section = {}, ...rest } = value;
  const settings = checkSettings(rest, placeOf, (part) => checkClusterOptions({ ...part, onWarning: () => undefined }));
  const agent = checkAgentSection(section, (path) => placeOf(["agent", ...path]));

  const stated = Resources.parse(agent.resources ?? "");
  let tasks = 0;
  const indices = new Map<string, number>();
  const jobs = entries.map((entry, index) => {
    const within = (path: Path): Place => placeOf(["jobs", index, ...path]);
    const job = checkJobEntry(entry, within);
    refuseResourceTypos(job.resources ?? "", stated, () => within(["resources"]));
    tasks += job.count ?? job.nodes ?? 1;
    if (tasks > MAX_TASKS) {
      throw new InputError(within(["count"]), `this takes the file over the limit of ${MAX_TASKS} tasks`);
    }
    // The same at each reading, so that a run which was cut off can be taken up.
    const { id = `job-${index + 1}` } = job;
    const first = indices.get(id);
    if (first !== undefined) {
      const problem = `there is already a job ${quote(id)}, from ${describeLine(placeOf(["jobs", first]))}`;
      throw new InputError(within(["id"]), problem);
    }
    if (job.hold) throw new InputError(within(["hold"]), "nothing could release it here; leave it out");
    for (const on of CONDITIONS) {
      const unknown = job[on]?.find((other) => !indices.has(other));
      if (unknown !== undefined) throw new InputError(within([on]), `there is no job ${quote(unknown)} above this one`);
    }
    indices.set(id, index);
    const cwd = resolve(job.cwd ?? ".");
    if (!isDirectory(cwd)) throw new InputError(within(["cwd"]), `there is no directory ${quote(cwd)}`);
    return { ...job, id, cwd };
  });
  checkAdmission(settings, jobs, (index, field) => placeOf(["jobs", index, field]));
  return { settings, agent, agentPlace: placeOf(["agent"]), jobs };
}

function isDirectory(path: string): boolean {
  return (
    tolerating(["ENOENT", "ENOTDIR", "EACCES", "ELOOP", "ENAMETOOLONG"], () => statSync(path).isDirectory()) ?? false
  );
}
