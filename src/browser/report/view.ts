import { configurationColor } from "../charts/colors.js";
import type { ConfigurationData, ReportData } from "./data.js";
import { element, swatch } from "../common/elements.js";

export interface ShownConfiguration extends ConfigurationData {
  index: number;
  color: string;
}

/** What the reader has chosen to see, with the controls that choose it. */
export class View {
  resource = 0;
  readonly controls = element("div", "controls");
  readonly #all: ShownConfiguration[];
  readonly #hidden = new Set<ShownConfiguration>();
  readonly #drawCallbacks: (() => void)[] = [];

  constructor(readonly data: ReportData) {
    this.#all = data.configurations.map((each, index) => ({ ...each, index, color: configurationColor(index) }));
    if (this.#all.length > 1) this.controls.append(...this.#all.map((each) => this.#toggleOf(each)));
    if (!data.isFill && data.resources.length > 1) this.controls.append(this.#resourceMenu());
  }

  get configurations(): ShownConfiguration[] {
    return this.#all.filter((each) => !this.#hidden.has(each));
  }

  /** Draws now, and again after each choice. */
  follow(draw: () => void): void {
    this.#drawCallbacks.push(draw);
    draw();
  }

  #toggleOf(configuration: ShownConfiguration): HTMLElement {
    const button = element("button", "", swatch(configuration.color), configuration.label);
    button.ariaPressed = "true";
    button.addEventListener("click", () => {
      if (!this.#hidden.delete(configuration)) this.#hidden.add(configuration);
      button.ariaPressed = String(!this.#hidden.has(configuration));
      this.#redraw();
    });
    return button;
  }

  #resourceMenu(): HTMLElement {
    const menu = element("select", "", ...this.data.resources.map(({ label }) => element("option", "", label)));
    menu.addEventListener("change", () => {
      this.resource = menu.selectedIndex;
      this.#redraw();
    });
    return element("label", "", "Resource", menu);
  }

  #redraw(): void {
    for (const draw of this.#drawCallbacks) draw();
  }
}
