import { configurationColor } from "../../../browser/charts/colors.js";
import type { SimulationResult } from "../../../simulate/index.js";
import { formatDuration } from "../../../wording/text.js";
import type { Comparison, Configuration } from "../comparison.js";
import { type Markup, html } from "./html.js";

interface Figure {
  title: string;
  better: "Lower" | "Higher";
  of: (result: SimulationResult) => number;
  format: (value: number) => string;
}

const REPLAY_FIGURES: Figure[] = [
  { title: "Mean wait", better: "Lower", of: (result) => result.meanWaitSeconds, format: formatDuration },
  {
    title: "Mean bounded slowdown",
    better: "Lower",
    of: (result) => result.meanBoundedSlowdown,
    format: (slowdown) => slowdown.toFixed(2),
  },
  {
    title: "Utilization",
    better: "Higher",
    of: (result) => result.utilization,
    format: (part) => `${(100 * part).toFixed(1)}%`,
  },
];
const FILL_FIGURES: Figure[] = [
  {
    title: "GPUs allocated",
    better: "Higher",
    of: (result) => result.gpuAllocationPercent ?? 0,
    format: (percent) => `${percent.toFixed(2)}%`,
  },
  {
    title: "Jobs that did not fit",
    better: "Lower",
    of: (result) => result.unplaced,
    format: (jobs) => Math.round(jobs).toLocaleString("en-US"),
  },
];

/** A card for each main figure: the number itself, or a bar for each of several configurations. */
export function figureCards({ fill, configurations }: Comparison): Markup {
  const cards = (fill === undefined ? REPLAY_FIGURES : FILL_FIGURES).map((figure) => {
    const content =
      configurations.length > 1
        ? barsOf(figure, configurations)
        : configurations.map(({ result }) => html`<p class="number">${figure.format(figure.of(result))}</p>`);
    return html`<article class="card">
      <h3>${figure.title} <small>${figure.better} is better</small></h3>
      ${content}
    </article>`;
  });
  return html`<div class="cards">${cards}</div>`;
}

function barsOf({ of, format }: Figure, configurations: readonly Configuration[]): Markup[] {
  const most = Math.max(...configurations.map(({ result }) => of(result))) || 1;
  return configurations.map(({ label, result }, index) => {
    const style = `width: ${((100 * of(result)) / most).toFixed(1)}%; background: ${configurationColor(index)}`;
    return html`<div class="bar"><span>${label}</span><b>${format(of(result))}</b><i style="${style}"></i></div>`;
  });
}
