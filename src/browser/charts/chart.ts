import uPlot from "uplot";
import type { Axis } from "./axes.js";
import { element, legendEntry } from "../common/elements.js";

const FONT = "12px system-ui, sans-serif";

export interface Line {
  label: string;
  color: string;
  values: (number | null)[];
  /** A `reference` is dashed, and a `layer` is stacked on the lines before it. */
  kind?: "area" | "reference" | "layer";
}

export interface ChartSpec {
  title: string;
  height: number;
  x: Axis;
  y: Axis;
  positions: number[];
  lines: Line[];
  /** Whether a value holds until the next position. */
  isStepped?: boolean;
}

const plots = new Map<Element, { plot: uPlot; spec: ChartSpec }>();
const resizing = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) plots.get(target)?.plot.setSize(contentRect);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const { plot } of plots.values()) plot.redraw(false);
});

export function chart(spec: ChartSpec): HTMLElement {
  const frame = element("div", "plot");
  frame.style.height = `${spec.height}px`;
  const figure = element("figure", "", element("figcaption", "", spec.title), frame);
  if (!spec.lines.some(({ values }) => values.some((value) => value !== null))) {
    frame.append(element("p", "empty", "Nothing to show"));
    return figure;
  }
  frame.role = "img";
  frame.ariaLabel = `${spec.title}: ${spec.lines.map(({ label }) => label).join("; ")}`;
  plots.set(frame, { spec, plot: new uPlot(optionsOf(spec), dataOf(spec), frame) });
  resizing.observe(frame);
  return figure;
}

/** Replaces what is in a container, and frees the charts that were there. */
export function replaceCharts(container: HTMLElement, content: readonly HTMLElement[]): void {
  for (const frame of container.querySelectorAll(".plot")) {
    resizing.unobserve(frame);
    plots.get(frame)?.plot.destroy();
    plots.delete(frame);
  }
  container.replaceChildren(...content);
}

/** For a container with one chart whose values move. It is made anew only when its lines or its title change. */
export function showChart(container: HTMLElement, spec: ChartSpec): void {
  const shown = plots.get(container.querySelector(".plot") ?? container);
  const outline = ({ title, lines }: ChartSpec): string => JSON.stringify([title, lines.map(({ label }) => label)]);
  if (shown && outline(shown.spec) === outline(spec)) shown.plot.setData(dataOf(Object.assign(shown.spec, spec)));
  else replaceCharts(container, [chart(spec)]);
}

function dataOf({ positions, lines }: ChartSpec): uPlot.AlignedData {
  let below: number[] = [];
  const stacked = lines.map(({ kind, values }) =>
    kind === "layer" ? (below = values.map((value, index) => (value ?? 0) + (below[index] ?? 0))) : values,
  );
  return [positions, ...stacked];
}

function optionsOf(spec: ChartSpec): uPlot.Options {
  const { x, y, lines, height, isStepped } = spec;
  const themed = (name: string) => (): string => getComputedStyle(document.body).getPropertyValue(name);
  const look = { font: FONT, stroke: themed("--muted"), grid: { stroke: themed("--grid"), width: 1 } };
  const paths = isStepped ? uPlot.paths.stepped?.({ align: 1 }) : undefined;
  return {
    ...{ width: 300, height, padding: [10, 22, 0, 0], legend: { show: false } },
    cursor: { y: false, points: { show: false } },
    scales: { x: { time: false, ...x.scale }, y: { ...y.scale } },
    axes: [
      { ...look, size: 28, ticks: { show: false }, ...x.ticks },
      { ...look, size: 54, ticks: { show: false }, ...y.ticks },
    ],
    series: [{}, ...lines.map((line) => ({ ...seriesOf(line), ...(paths && { paths }) }))],
    bands: lines.flatMap(({ kind }, index): uPlot.Band[] =>
      kind === "layer" && index > 0 ? [{ series: [index + 1, index] }] : [],
    ),
    plugins: [tooltip(spec)],
  };
}

function seriesOf({ color, kind }: Line): uPlot.Series {
  const line = { stroke: color, width: 1.5, spanGaps: true, points: { show: false } };
  if (kind === "reference") return { ...line, dash: [6, 5] };
  if (kind === "layer") return { ...line, width: 0, fill: color };
  return kind === "area" ? { ...line, width: 1, fill: `color-mix(in srgb, ${color} 20%, transparent)` } : line;
}

function tooltip(spec: ChartSpec): uPlot.Plugin {
  const box = element("div", "tooltip");
  const follow = ({ cursor: { idx: index, left = -1 }, over }: uPlot): void => {
    const { x, y, positions, lines } = spec;
    box.remove();
    if (typeof index !== "number" || left < 0) return;
    const rows = lines.flatMap(({ label, color, kind, values }) => {
      const value = values[index] ?? null;
      if (value === null) return [];
      return [legendEntry(label, color, kind === "reference"), element("b", "", y.describe(value))];
    });
    box.replaceChildren(element("header", "", x.describe(positions[index] ?? 0)), ...rows);
    over.append(box);
    const beside = left > over.clientWidth / 2 ? left - box.offsetWidth - 12 : left + 12;
    // On a phone there may be room on neither side.
    const screenLeft = -over.getBoundingClientRect().left;
    const screenRight = screenLeft + document.documentElement.clientWidth;
    box.style.left = `${Math.max(screenLeft + 4, Math.min(beside, screenRight - box.offsetWidth - 4))}px`;
  };
  return { hooks: { setCursor: follow } };
}
