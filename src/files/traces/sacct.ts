// Slurm's accounting, as `sacct --parsable2` prints it.
import { quote } from "../input-error.js";
import type { Column } from "../table-header.js";
import type { Row } from "../table-row.js";
import { SIZE_UNITS } from "../units.js";
import { type Columns, type TableTrace, idIn, textIn } from "./columns.js";
import { type Allocation, gangOf, gpusAmong, RUNNING_STATE, WAITING_STATE } from "./slurm-job.js";
import { durationIn, refuseSerialDate, timeIn } from "./times.js";

const FORMAT =
  "sacct --allusers --duplicates --parsable2 --format JobID,User,Partition,Submit,Start,End,Elapsed,Timelimit,AllocTRES";
const OWN_NAMES = ["alloctres", "reqtres", "ncpus", "alloccpus", "reqcpus", "elapsed", "elapsedraw", "exitcode"];
/** Older releases tell of GPUs in these, and not of how they are spread. */
const GRES_NAMES = ["allocgres", "reqgres"];
/** A table of the project's own may share some of those. */
const PLAIN_NAME = /^(?:duration|runtime)/;
const NO_VALUE = /^(?:|unknown|none|unlimited|partition_limit|invalid)$/i;
/** A size or a count, with its unit, and in an old ReqMem whether it is for each node or core. */
const AMOUNT = /^(\d+(?:[.,]\d+)?)([kmgtp]?)([nc]?)\??$/i;

export const sacct: TableTrace = {
  matches: (names) =>
    names.some((name) => /^jobid(?:raw)?$/.test(name)) &&
    names.some((name) => OWN_NAMES.includes(name)) &&
    !names.some((name) => PLAIN_NAME.test(name)),

  rowReader(columns, metadata) {
    const missing = (title: string): string => `${title}; export with: ${FORMAT}`;
    const id = columns.need(missing("JobID"), "jobid", "jobidraw");
    const submit = columns.need(missing("Submit"), "submit");
    const [start, end, elapsed] = [columns.find("start"), columns.find("end"), columns.find("elapsedraw", "elapsed")];
    if (!elapsed && !(start && end)) throw columns.fault(`there is no column ${missing("Elapsed")}`);
    const [limit, limitMinutes] = [columns.find("timelimit"), columns.find("timelimitraw")];
    const [user, queue, state] = [
      columns.find("user", "uid"),
      columns.find("partition", "account"),
      columns.find("state"),
    ];
    const allocationIn = allocationReader(columns, missing("AllocTRES or NCPUS"));
    metadata.ignoredColumns = columns.unused.filter(({ key }) => GRES_NAMES.includes(key)).map(({ title }) => title);
    return (row) => {
      const name = idIn(row, id);
      const has = (column: Column | undefined): column is Column =>
        column !== undefined && !NO_VALUE.test(row.text(column));
      if (/\.\w+(?:\+\d+)?$/.test(name)) return { skipped: "a job's step" };
      if ((start && !has(start)) || WAITING_STATE.test(textIn(row, state) ?? "")) return { skipped: "never started" };
      if ((end && !has(end)) || RUNNING_STATE.test(textIn(row, state) ?? "")) return { skipped: "still running" };
      refuseSerialDate(row, submit);
      const durationSeconds = has(elapsed) ? durationIn(row, elapsed) : secondsBetween(row, start, end);
      if (durationSeconds <= 0) return { skipped: "no run time" };
      const allocation = allocationIn(row);
      if (allocation.cpus === 0) return { skipped: "no processors" };
      const stated = has(limit) ? durationIn(row, limit) : has(limitMinutes) ? 60 * row.number(limitMinutes) : 0;
      return {
        id: name,
        ...{ submitSeconds: timeIn(row, submit), durationSeconds, queue: textIn(row, queue), user: textIn(row, user) },
        asks: [gangOf(allocation, Math.max(stated, durationSeconds))],
      };
    };
  },
};

function secondsBetween(row: Row, start: Column | undefined, end: Column | undefined): number {
  return start && end ? timeIn(row, end) - timeIn(row, start) : 0;
}

/** The totals over a job's nodes. Trackable resources are preferred, since only they tell of GPUs. */
function allocationReader(columns: Columns, missing: string): (row: Row) => Allocation {
  const tracked = [columns.find("alloctres"), columns.find("reqtres")].filter((column) => column !== undefined);
  const cpus =
    tracked.length > 0
      ? columns.find("ncpus", "alloccpus", "reqcpus")
      : columns.need(missing, "ncpus", "alloccpus", "reqcpus");
  const [nodes, mem] = [columns.find("nnodes", "allocnodes", "reqnodes"), columns.find("reqmem")];
  return (row) => {
    const tres = tracked.find((column) => row.text(column) !== "");
    const pairs = [...(textIn(row, tres) ?? "").toLowerCase().matchAll(/(?<![^,=\s])([^,=\s]+)=([^,]*)/g)];
    const amounts = new Map(pairs.toReversed().map(([, name = "", text]) => [name, text]));
    const read = (name: string, fallback: Column | undefined, unitless: string): { amount: number; per: string } => {
      const listed = amounts.get(name);
      const column = listed === undefined ? fallback : tres;
      const text = listed ?? textIn(row, column);
      if (!column || text === undefined) return { amount: 0, per: "" };
      const [, digits, unit = "", per = ""] = AMOUNT.exec(text.toLowerCase()) ?? [];
      if (digits === undefined) throw row.fault(column, `${quote(text)} is not an amount`);
      const scale = (SIZE_UNITS.get(unit || unitless) ?? 1) / (SIZE_UNITS.get(unitless) ?? 1);
      return { amount: (listed === undefined ? row.number(column, digits) : Number(digits)) * scale, per };
    };
    const count = (name: string, fallback?: Column): number => Math.round(read(name, fallback, "b").amount);
    const allocation = { nodes: count("node", nodes) || 1, cpus: count("cpu", cpus) };
    const { amount, per } = read("mem", mem, "m");
    const times = per === "n" ? allocation.nodes : per === "c" ? allocation.cpus : 1;
    return { ...allocation, mem: amount * times, gpus: gpusAmong(amounts.keys(), count) };
  };
}
