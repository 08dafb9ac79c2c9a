import { configurationColor } from "../../../browser/charts/colors.js";
import type { Comparison, Configuration } from "../comparison.js";
import { type Measure, measuresOf, titleOf } from "../measures.js";
import { type Markup, html } from "./html.js";

/** A card for each main figure: the number itself, or a bar for each of several configurations. */
export function figureCards(comparison: Comparison): Markup {
  const { configurations } = comparison;
  const cards = measuresOf(comparison).map((figure) => {
    const content =
      configurations.length > 1
        ? barsOf(figure, configurations)
        : configurations.map(({ result }) => html`<p class="number">${figure.format(figure.of(result))}</p>`);
    return html`<article class="card">
      <h3>${titleOf(figure)} <small>${figure.better} is better</small></h3>
      ${content}
    </article>`;
  });
  return html`<div class="cards">${cards}</div>`;
}

function barsOf({ of, format }: Measure, configurations: readonly Configuration[]): Markup[] {
  const most = Math.max(...configurations.map(({ result }) => of(result))) || 1;
  return configurations.map(({ label, result }, index) => {
    const style = `width: ${((100 * of(result)) / most).toFixed(1)}%; background: ${configurationColor(index)}`;
    return html`<div class="bar"><span>${label}</span><b>${format(of(result))}</b><i style="${style}"></i></div>`;
  });
}
