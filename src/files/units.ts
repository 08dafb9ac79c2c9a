/** What one of each unit is in the resource's own unit, by lower-case spelling. "" is the resource's own. */
export type Units = ReadonlyMap<string, number>;

export const NO_UNITS: Units = new Map([["", 1]]);

export const CPU_UNITS: Units = new Map([
  ...["", "count", "core", "cores", "cpu", "cpus", "vcpu", "vcpus"].map((unit) => [unit, 1] as const),
  ...["m", "milli", "millicores"].map((unit) => [unit, 0.001] as const),
]);

export const GPU_UNITS: Units = new Map([
  ...["", "count", "devices", "gpu", "gpus"].map((unit) => [unit, 1] as const),
  ["milli", 0.001],
]);

/** In MiB. `GB` is a power of two as well, as it is in Mesos. */
export const SIZE_UNITS: Units = new Map([
  ["", 1],
  ["b", 2 ** -20],
  ["bytes", 2 ** -20],
  ...["k", "m", "g", "t", "p"].flatMap((prefix, power) =>
    ["", "b", "i", "ib"].map((suffix) => [prefix + suffix, 1024 ** (power - 1)] as const),
  ),
]);
