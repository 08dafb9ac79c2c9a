import { percentAxis, waitAxis } from "../charts/axes.js";
import { chart, replaceCharts } from "../charts/chart.js";
import { NEUTRAL } from "../charts/colors.js";
import type { QueueData, QueueRun } from "./data.js";
import { element, heading } from "../common/elements.js";
import { type UseLine, useChart } from "./use-chart.js";
import type { View } from "./view.js";

const PAGE_SIZE = 6;
const HEIGHT = 200;
const PERCENTS = Array.from({ length: 101 }, (_, percent) => percent);

type ShownRun = QueueRun & { label: string; color: string };

/** A page of queues at a time, since each chart holds a canvas. */
export function queueSection(view: View): HTMLElement {
  const cards = element("div", "cards single");
  const search = element("input", "");
  Object.assign(search, { type: "search", placeholder: "Find a queue", ariaLabel: "Find a queue" });
  const [previous, next] = [element("button", "", "Previous"), element("button", "", "Next")];
  const position = element("output", "");
  const pager = element("div", "pager", search, position, previous, next);
  pager.hidden = view.data.queues.length <= PAGE_SIZE;

  let first = 0;
  const showFrom = (start: number): void => {
    first = start;
    const found = view.data.queues.filter(({ path }) => path.toLowerCase().includes(search.value.trim().toLowerCase()));
    const page = found.slice(first, first + PAGE_SIZE);
    position.value = page.length > 0 ? `${first + 1}–${first + page.length} of ${found.length}` : "No such queue";
    previous.disabled = first === 0;
    next.disabled = first + PAGE_SIZE >= found.length;
    replaceCharts(
      cards,
      page.map((queue) => cardOf(view, queue)),
    );
  };
  search.addEventListener("input", () => showFrom(0));
  previous.addEventListener("click", () => showFrom(first - PAGE_SIZE));
  next.addEventListener("click", () => showFrom(first + PAGE_SIZE));
  view.follow(() => showFrom(first));

  const note = "Each queue's use against its guarantee, and how long its jobs waited. The busiest queue is first.";
  return element("section", "", ...heading("Queue by queue", note), pager, cards);
}

function cardOf(view: View, queue: QueueData): HTMLElement {
  const runs = view.configurations.flatMap(({ index, label, color }): ShownRun[] => {
    const run = queue.runs[index];
    return run ? [{ ...run, label, color }] : [];
  });
  const resource = view.data.resources[view.resource]?.label ?? "resources";
  const use = useChart(view, `Use of ${resource}, with the guarantee dashed`, HEIGHT, useLines(runs, view.resource));
  const waits = chart({
    ...{ title: "Waiting time, by percentile of jobs", height: HEIGHT, positions: PERCENTS },
    ...{ x: percentAxis("of the jobs waited at most"), y: waitAxis },
    lines: runs.map(({ label, color, waitPercentiles }) => {
      return { label, color, values: PERCENTS.map((percent) => waitPercentiles[percent] ?? null) };
    }),
  });
  return element("article", "card", element("h3", "", queue.path), element("div", "pair", use, waits));
}

function useLines(runs: readonly ShownRun[], resource: number): UseLine[] {
  const guarantees = runs.map(({ label, color, guarantee }): UseLine => {
    return { label: `guarantee with ${label}`, color, kind: "reference", amounts: guarantee[resource] ?? 0 };
  });
  // Several areas over each other turn to mud.
  const kind = runs.length === 1 ? "area" : undefined;
  const isShared = new Set(guarantees.map(({ amounts }) => amounts)).size === 1;
  return [
    ...runs.map(({ label, color, use }): UseLine => ({ label, color, kind, amounts: use[resource] ?? [] })),
    ...(isShared
      ? guarantees.slice(0, 1).map((line) => ({ ...line, label: "guarantee", color: NEUTRAL }))
      : guarantees),
  ];
}
