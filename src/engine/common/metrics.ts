import type { Quantities } from "../resources/bundle.js";
import { quantitiesToObject } from "../resources/parse.js";
import type { Metric } from "./types.js";

export function counter(name: string, value: number): Metric {
  return { name: `fairlot_${name}_total`, type: "counter", labels: {}, value };
}

export function gauge(name: string, value: number, labels: Record<string, string> = {}): Metric {
  return { name: `fairlot_${name}`, type: "gauge", labels, value };
}

export function gauges(name: string, quantities: Quantities, labels: Record<string, string> = {}): Metric[] {
  const amounts = Object.entries(quantitiesToObject(quantities));
  return amounts.map(([resource, value]) => gauge(name, value, { ...labels, resource }));
}
