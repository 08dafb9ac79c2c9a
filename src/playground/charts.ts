import { type Axis, amountAxis, elapsedAxis, percentAxis, waitAxis } from "../browser/charts/axes.js";
import { type Line, showChart } from "../browser/charts/chart.js";
import { configurationColor, queueColor } from "../browser/charts/colors.js";
import { legendEntry } from "../browser/common/elements.js";
import { part, shortPath } from "./page.js";
import type { LeafSample, Sample } from "./types.js";

const SHARE_AXIS: Axis = { ...percentAxis("of the cluster"), scale: { range: [0, 100] } };

export function showCharts(samples: readonly Sample[], resource: string): void {
  const positions = samples.map(({ seconds }) => seconds);
  const show = (id: string, title: string, y: Axis, lines: Line[]): void => {
    showChart(part(`#${id} .chart`), { title, height: 190, x: elapsedAxis, y, positions, lines });
    const named = lines.filter(({ kind }) => kind !== "reference");
    part(`#${id} .legend`).replaceChildren(...named.map(({ label, color }) => legendEntry(label, color)));
  };
  const paths = distinct(samples.flatMap(({ leaves }) => leaves.map(({ path }) => path)));
  const byLeaf = (valueOf: (leaf: LeafSample, sample: Sample) => number | null): Line[] =>
    paths.map((path, index) => ({
      label: shortPath(path),
      color: configurationColor(index),
      values: samples.map((sample) => {
        const leaf = sample.leaves.find((each) => each.path === path);
        return leaf ? valueOf(leaf, sample) : null;
      }),
    }));
  const shares = (field: "used" | "guarantee"): Line[] =>
    byLeaf((leaf, { total }) => (total.get(resource) ? (100 * leaf[field].get(resource)) / total.get(resource) : null));
  const guarantees = shares("guarantee").map((line): Line => ({
    ...line,
    label: `${line.label}, guaranteed`,
    kind: "reference",
  }));
  const reasons = distinct(samples.flatMap((sample) => [...sample.reasons.keys()])).map((code, index): Line => ({
    ...{ label: code, color: queueColor(index), kind: "layer" },
    values: samples.map((sample) => sample.reasons.get(code) ?? 0),
  }));
  const waits = byLeaf((leaf) => leaf.longestWaitSeconds);

  show("shares", `Each queue's share of ${resource}; its guarantee is dashed`, SHARE_AXIS, [
    ...shares("used"),
    ...guarantees,
  ]);
  show("waits", "How long each queue's oldest waiting job has waited", waitAxis, waits);
  show("reasons", "Waiting jobs, by their first reason", amountAxis, reasons);
}

/** Sorted, so that a line keeps its colour while the queues take turns. */
function distinct(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}
