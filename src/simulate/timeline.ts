const MOST_STEPS = 512;

/** Amounts over time, as the area under each in equal steps. When the steps run out, they become twice as long. */
export class Timeline {
  stepSeconds = 1;
  readonly #series: Float64Array[] = [];

  newSeries(): Float64Array {
    const series = new Float64Array(MOST_STEPS);
    this.#series.push(series);
    return series;
  }

  /** Adds an amount for a span of seconds from the start. */
  add(areas: Float64Array, amount: number, from: number, until: number): void {
    while (until > MOST_STEPS * this.stepSeconds) this.#lengthenSteps();
    const step = this.stepSeconds;
    for (let index = Math.floor(from / step); index * step < until; index++) {
      areas[index] =
        (areas[index] ?? 0) + amount * (Math.min(until, (index + 1) * step) - Math.max(from, index * step));
    }
  }

  meansOf(areas: Float64Array, until: number): number[] {
    const step = this.stepSeconds;
    const lengthOf = (index: number): number => Math.min(step, until - index * step);
    return Array.from({ length: Math.ceil(until / step) }, (_, index) => (areas[index] ?? 0) / lengthOf(index));
  }

  #lengthenSteps(): void {
    this.stepSeconds *= 2;
    for (const areas of this.#series) {
      areas.set(areas.map((_, index) => (areas[2 * index] ?? 0) + (areas[2 * index + 1] ?? 0)));
    }
  }
}
