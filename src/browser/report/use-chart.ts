import { amountAxis, elapsedAxis } from "../charts/axes.js";
import { type Line, chart } from "../charts/chart.js";
import type { View } from "./view.js";

/** A line with an amount for each step, or one amount for them all. */
export type UseLine = Omit<Line, "values"> & { amounts: readonly number[] | number };

/** All such charts span the longest configuration, so that they can be read against each other. */
export function useChart({ data }: View, title: string, height: number, lines: readonly UseLine[]): HTMLElement {
  const steps = Math.max(0, ...data.configurations.map((each) => each.steps));
  // One position more closes the last step.
  const positions = Array.from({ length: steps && steps + 1 }, (_, step) => step * data.stepSeconds);
  const valuesOf = ({ amounts }: UseLine): number[] =>
    positions.map((_, step) => (typeof amounts === "number" ? amounts : (amounts[Math.min(step, steps - 1)] ?? 0)));
  return chart({
    ...{ title, height, positions, x: elapsedAxis, y: amountAxis, isStepped: true },
    lines: lines.map((line) => ({ ...line, values: valuesOf(line) })),
  });
}
