// Fairlot's own table: a row is a job with one ask.
import { type Ask, Resources } from "../../index.js";
import { checkAsks } from "../../scheduler/asks.js";
import { checkPriority } from "../../scheduler/queue-checks.js";
import { blame, quote } from "../input-error.js";
import { asResource } from "../machine-columns.js";
import { readResources } from "../resource-cells.js";
import type { Column } from "../table-header.js";
import type { Row } from "../table-row.js";
import { type TableTrace, optionalAmountIn, textIn } from "./columns.js";
import { durationIn, timeIn } from "./times.js";

const inSeconds = (...stems: string[]): string[] => stems.flatMap((stem) => [`${stem}seconds`, stem, `${stem}s`]);
const SUBMIT = inSeconds("submit", "submittime", "arrival", "arrivaltime");
const DURATION = inSeconds("duration", "runtime");
const NO_NAMES = { resources: [], attributes: [] };

export const plainCsv: TableTrace = {
  matches: (names) => names.length > 1 && names.some((name) => SUBMIT.includes(name) || DURATION.includes(name)),

  rowReader(columns, notes) {
    const [submit, duration] = [columns.need("submitSeconds", ...SUBMIT), columns.need("durationSeconds", ...DURATION)];
    const [id, queue, user] = [columns.find("id", "jobid", "job", "name"), columns.find("queue"), columns.find("user")];
    const [priority, count, gang] = [columns.find("priority"), columns.find("count"), columns.find("gang")];
    const [text, share, estimate] = [
      columns.find("resources"),
      columns.find("gpushare"),
      columns.find(...inSeconds("estimate")),
    ];
    const amounts = columns.unused.flatMap((column) => asResource(column, NO_NAMES) ?? []);
    if (!text && !share && amounts.length === 0) throw columns.fault("there is no column resources, cpus, mem or gpus");
    notes.ignoredColumns = columns.unused
      .filter(({ index }) => !amounts.some((each) => each.index === index))
      .map(({ title }) => title);
    return (row) => {
      try {
        const filled = amounts.filter((column) => row.text(column) !== "");
        const ask: Ask = {
          resources: String(readResources(row, filled, Resources.parse(textIn(row, text) ?? ""))),
          count: optionalAmountIn(row, count),
          gang: gang && flagIn(row, gang),
          gpuShare: optionalAmountIn(row, share) || undefined,
          estimateSeconds: estimate && row.text(estimate) !== "" ? durationIn(row, estimate) : undefined,
        };
        checkAsks([ask]);
        return {
          id: textIn(row, id) ?? `line ${row.line}`,
          ...{ submitSeconds: timeIn(row, submit), durationSeconds: durationIn(row, duration) },
          ...{ queue: textIn(row, queue), user: textIn(row, user) },
          priority: priority && row.text(priority) !== "" ? checkPriority("priority", row.number(priority)) : undefined,
          asks: [ask],
        };
      } catch (error) {
        throw blame(error, row.place());
      }
    };
  },
};

function flagIn(row: Row, column: Column): boolean {
  const text = row.text(column);
  if (/^(?:true|yes|y|1)$/i.test(text)) return true;
  if (/^(?:false|no|n|0|)$/i.test(text)) return false;
  throw row.fault(column, `expected true or false, not ${quote(text)}`);
}
