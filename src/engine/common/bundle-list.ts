import type { Resources } from "../resources/resources.js";

/** In a snapshot, each distinct bundle is stored once, and named by its index. */
export class BundleList {
  readonly texts: string[] = [];
  readonly #byText = new Map<string, number>();
  readonly #byObject = new Map<Resources, number>();

  store(rows: readonly { resources: Resources }[]): object[] {
    return rows.map((row) => ({ ...row, resources: this.#indexOf(row.resources) }));
  }

  #indexOf(resources: Resources): number {
    let index = this.#byObject.get(resources);
    if (index !== undefined) return index;
    const text = resources.toString();
    index = this.#byText.get(text) ?? this.texts.push(text) - 1;
    this.#byText.set(text, index);
    this.#byObject.set(resources, index);
    return index;
  }
}
