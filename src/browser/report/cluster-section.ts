import { replaceCharts } from "../charts/chart.js";
import { NEUTRAL, queueColor } from "../charts/colors.js";
import { element, heading, legendEntry } from "../common/elements.js";
import { type UseLine, useChart } from "./use-chart.js";
import type { ShownConfiguration, View } from "./view.js";

/** More layers than this cannot be told apart. */
const MOST_LAYERS = 8;

export function clusterSection(view: View): HTMLElement {
  const cards = element("div", "cards wide");
  view.follow(() =>
    replaceCharts(
      cards,
      view.configurations.map((each) => cardOf(view, each)),
    ),
  );
  const note = "What the queues held, stacked. Drag across a chart to zoom, and double-click to go back.";
  return element("section", "", ...heading("The cluster over time", note), cards);
}

function cardOf(view: View, configuration: ShownConfiguration): HTMLElement {
  const { label, total } = view.data.resources[view.resource] ?? { label: "resources", total: 0 };
  const lines: UseLine[] = [
    ...layersOf(view, configuration),
    { label: "the cluster", color: NEUTRAL, kind: "reference", amounts: total },
  ];
  return element(
    "article",
    "card",
    element("h3", "", configuration.label),
    useChart(view, `Use of ${label}`, 220, lines),
    element("div", "legend", ...lines.map((line) => legendEntry(line.label, line.color, line.kind === "reference"))),
  );
}

function layersOf({ data, resource }: View, { index, steps }: ShownConfiguration): UseLine[] {
  const layers = data.queues.flatMap(({ path, runs }, rank): (UseLine & { amounts: number[] })[] => {
    const amounts = runs[index]?.use[resource];
    return amounts ? [{ label: path, color: queueColor(rank), kind: "layer", amounts }] : [];
  });
  if (layers.length <= MOST_LAYERS) return layers;
  const rest = layers.splice(MOST_LAYERS - 1);
  const sumAt = (step: number): number => rest.reduce((sum, { amounts }) => sum + (amounts[step] ?? 0), 0);
  const amounts = Array.from({ length: steps }, (_, step) => sumAt(step));
  return [...layers, { label: `${rest.length} other queues`, color: `${NEUTRAL}80`, kind: "layer", amounts }];
}
