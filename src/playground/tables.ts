import { element } from "../browser/common/elements.js";
import { formatDuration, plural } from "../wording/text.js";
import { part, shortPath } from "./page.js";
import type { Simulation } from "./simulation.js";
import type { Load, WaitingJob } from "./types.js";

const ROWS_A_QUEUE = 3;

/** A queue's oldest jobs stand for the rest, which mostly wait for the same reason. */
export function showWaiting(waiting: readonly WaitingJob[]): void {
  const seen = new Map<string, number>();
  const oldest = waiting.filter(({ queue }) => {
    const earlier = seen.get(queue) ?? 0;
    seen.set(queue, earlier + 1);
    return earlier < ROWS_A_QUEUE;
  });
  const rows = oldest.map(({ id, queue, user, waitSeconds, message }) => {
    const cells = [id, shortPath(queue), user, formatDuration(waitSeconds), message];
    return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
  });
  part("#waiting tbody").replaceChildren(...rows);
}

function describeLoad({ queue, user, resources, containers, gang, runMinutes, everyMinutes }: Load): string {
  const often = everyMinutes > 0 ? `about every ${everyMinutes} min` : "once";
  return `${user} in ${queue}: ${gang ? "a gang of " : ""}${containers} × ${resources} for about ${runMinutes} min, ${often}`;
}

/** Rows stay while their loads do, since a button that is replaced loses a click that has begun. */
const loadRows = new WeakMap<Load, { row: HTMLElement; refusal: HTMLElement }>();

export function showLoads(simulation: Simulation, onRemove: (load: Load) => void): void {
  const rows = [...simulation.loads].map(([load, refusal]) => {
    const shown = loadRows.get(load) ?? rowOf(load, onRemove);
    loadRows.set(load, shown);
    shown.refusal.textContent = refusal ?? "";
    return shown.row;
  });
  const list = part("#load ul");
  if (rows.length !== list.children.length || rows.some((row, index) => row !== list.children[index])) {
    list.replaceChildren(...rows);
  }
}

function rowOf(load: Load, onRemove: (load: Load) => void): { row: HTMLElement; refusal: HTMLElement } {
  const remove = element("button", "", "Remove");
  remove.addEventListener("click", () => onRemove(load));
  const refusal = element("small", "refusal");
  return { row: element("li", "", element("span", "", describeLoad(load), refusal), remove), refusal };
}

export function showTotals({ seconds, finishedJobs, preemptions }: Simulation, waitingJobs: number): void {
  const jobs = `${plural(finishedJobs, "job")} finished, ${waitingJobs} waiting`;
  part("#totals").textContent = `${formatDuration(seconds)}: ${jobs}, ${plural(preemptions, "container")} preempted`;
}
