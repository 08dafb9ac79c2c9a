import { isRecord } from "../../engine/checks.js";
import type { SimulationResult } from "../../simulate/index.js";

export function meanOfSeeds(results: readonly SimulationResult[]): SimulationResult {
  const figures = results.map((result) => ({ ...result, warnings: undefined, details: undefined }));
  const mean = {
    ...(meanOf(figures) as SimulationResult),
    warnings: results[0]?.warnings ?? [],
    details: results[0]?.details,
  };
  const curves = results.map(({ details }) => details?.allocationByLoad ?? []);
  const allocationByLoad = mean.details?.allocationByLoad?.map((_, load) => {
    const known = curves.flatMap((curve) => curve[load] ?? []);
    return known.length === 0 ? null : (meanOf(known) as number);
  });
  return { ...mean, details: mean.details && { ...mean.details, allocationByLoad } };
}

/** Of numbers, or of each field. A count that some lack is 0 in those. */
function meanOf(values: readonly unknown[]): unknown {
  const [first] = values;
  if (values.every((value) => value === first)) return first;
  if (!values.every(isRecord))
    return values.reduce<number>((sum, value) => sum + Number(value ?? 0), 0) / values.length;
  const keys = [...new Set(values.flatMap((value) => Object.keys(value)))];
  return Object.fromEntries(keys.map((key) => [key, meanOf(values.map((value) => value[key]))]));
}
