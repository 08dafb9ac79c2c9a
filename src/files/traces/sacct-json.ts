// Slurm's accounting, as `sacct --json` prints it.
import { checkEntry } from "./check-job.js";
import type { JsonFields } from "./json-fields.js";
import { readJsonRecords } from "./json-records.js";
import type { Entry } from "./metadata.js";
import { type Allocation, gangOf, gpusAmong, RUNNING_STATE, WAITING_STATE } from "./slurm-job.js";

/** Slurm's NO_VAL. It and INFINITE, which is one more, may stand for a number. */
const NO_VALUE = 0xfffffffe;

export function isSacctJson(start: string): boolean {
  return /"jobs"\s*:\s*\[|"(?:allocation_nodes|tres)"\s*:/.test(start);
}

export async function* readSacctJson(file: string): AsyncGenerator<Entry, void> {
  for await (const job of readJsonRecords(file)) yield checkEntry(entryOf(job), job.place);
}

function entryOf(job: JsonFields): Entry {
  const time = job.get("time");
  if (!time.isStated) throw time.get("submission").fault('is missing; expected a job of "sacct --json"');
  const [start, end] = [numberIn(time.get("start")), numberIn(time.get("end"))];
  const states = job.get("state").get("current").items();
  const isIn = (pattern: RegExp): boolean => states.some((state) => pattern.test(state.text() ?? ""));
  const isUnset = (key: string): boolean => time.keys.includes(key) && !numberIn(time.get(key));
  if (isUnset("start") || isIn(WAITING_STATE)) return { skipped: "never started" };
  if (isUnset("end") || isIn(RUNNING_STATE)) return { skipped: "still running" };
  const durationSeconds = numberIn(time.get("elapsed")) ?? (start && end ? end - start : time.get("elapsed").missing());
  if (durationSeconds <= 0) return { skipped: "no run time" };
  const allocation = allocationOf(job.get("tres"));
  if (allocation.cpus === 0) return { skipped: "no processors" };
  return {
    id: idOf(job),
    submitSeconds: numberIn(time.get("submission")) ?? time.get("submission").missing(),
    durationSeconds,
    queue: job.get("partition").text() ?? job.get("account").text(),
    user: job.get("user").text() ?? job.get("association").get("user").text(),
    asks: [gangOf(allocation, Math.max(60 * (numberIn(time.get("limit")) ?? 0), durationSeconds))],
  };
}

/** A plain number in 21.08, and often `{ set, infinite, number }` in later releases. */
function numberIn(field: JsonFields): number | undefined {
  if (field.get("set").is(false) || field.get("infinite").is(true)) return undefined;
  const number = (field.keys.length > 0 ? field.get("number") : field).number(-Infinity);
  return number === undefined || number < 0 || number === NO_VALUE || number === NO_VALUE + 1 ? undefined : number;
}

/** As the table has it: `9_2` for a task of an array, and `11+0` for a part of a heterogeneous job. */
function idOf(job: JsonFields): string {
  for (const [group, mark, member] of [
    ["array", "_", "task_id"],
    ["het", "+", "job_offset"],
  ] as const) {
    const [id, index] = [numberIn(job.get(group).get("job_id")), numberIn(job.get(group).get(member))];
    if (id && index !== undefined) return `${id}${mark}${index}`;
  }
  return job.get("job_id").text() ?? job.get("job_id").missing();
}

function allocationOf(tres: JsonFields): Allocation {
  const allocated = tres.get("allocated").items();
  const counts = new Map<string, JsonFields>();
  for (const item of allocated.length > 0 ? allocated : tres.get("requested").items()) {
    const [type, name] = [item.get("type").text() ?? item.get("type").missing(), item.get("name").text()];
    counts.set((name === undefined ? type : `${type}/${name}`).toLowerCase(), item.get("count"));
  }
  const countOf = (name: string): number => counts.get(name)?.number() ?? 0;
  return {
    nodes: countOf("node") || 1,
    cpus: countOf("cpu"),
    mem: countOf("mem"),
    gpus: gpusAmong(counts.keys(), countOf),
  };
}
