import { amountAxis, percentAxis } from "../charts/axes.js";
import { type Line, chart, replaceCharts } from "../charts/chart.js";
import { NEUTRAL } from "../charts/colors.js";
import { element, heading } from "../common/elements.js";
import type { View } from "./view.js";

export function fillSection(view: View): HTMLElement {
  const cards = element("div", "cards wide");
  view.follow(() => replaceCharts(cards, chartsOf(view)));
  const note =
    "Jobs arrive one at a time and never leave. The load is the GPUs that they have asked for, as a share of the cluster's.";
  return element("section", "", ...heading("Allocation against arrived load", note), cards);
}

function chartsOf({ data, configurations }: View): HTMLElement[] {
  const length = Math.max(0, ...data.configurations.map(({ allocationByLoad }) => allocationByLoad.length));
  const positions = Array.from({ length }, (_, load) => load);
  const idealAt = (load: number): number => Math.min(load, 100);
  const allocated = configurations.map(({ label, color, allocationByLoad }): Line => {
    return { label, color, values: positions.map((load) => allocationByLoad[load] ?? null) };
  });
  const ideal: Line = { label: "perfect packing", color: NEUTRAL, kind: "reference", values: positions.map(idealAt) };
  // Placements differ by a few points, which the whole curve is too coarse to show.
  const shortfalls = allocated.map((line) => ({
    ...line,
    values: line.values.map((value, load) => (value === null ? null : Math.max(0, idealAt(load) - value))),
  }));
  const shape = { height: 300, positions, x: percentAxis("load"), y: { ...amountAxis, ...percentAxis() } };
  return [
    chart({ ...shape, title: "GPUs allocated, with perfect packing dashed", lines: [...allocated, ideal] }),
    chart({ ...shape, title: "GPUs short of perfect packing", lines: shortfalls }),
  ].map((figure) => element("article", "card", figure));
}
