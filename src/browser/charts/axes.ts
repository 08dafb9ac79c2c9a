import type uPlot from "uplot";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const UNITS = [
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "min"],
] as const;
const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((days) => [1, 2, 5].map((count) => count * days * DAY)),
].sort((a, b) => a - b);
const WAIT_TICKS = [0, 10, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, ...[1, 7, 30, 365, 3650].map((days) => days * DAY)];

/** How one direction of a chart is scaled and worded. */
export interface Axis {
  /** A value under the pointer. */
  describe: (value: number) => string;
  ticks: uPlot.Axis;
  scale?: uPlot.Scale;
}

const unitOf = (seconds: number): readonly [number, string] => UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
const formatNumber = (value: number, digits = 2): string =>
  value.toLocaleString("en-US", { maximumFractionDigits: digits });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

function formatTime(seconds: number, [size, name] = unitOf(seconds)): string {
  return `${formatNumber(seconds / size, 1)} ${name}`;
}

export const elapsedAxis: Axis = {
  describe: (seconds) => `${formatTime(seconds)} after the first submission`,
  ticks: {
    incrs: TIME_STEPS,
    space: 70,
    values: (_plot, ticks, _axis, _space, step) => ticks.map((tick) => formatTime(tick, unitOf(step))),
  },
};

/** Logarithmic but for its start, since many jobs do not wait at all. */
export const waitAxis: Axis = {
  describe: formatTime,
  ticks: {
    splits: (_plot, _axis, _least, most) => WAIT_TICKS.filter((tick) => tick <= most),
    filter: (_plot, ticks) => ticks,
    values: (_plot, ticks) => ticks.map((tick) => formatTime(tick)),
  },
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- uPlot declares this enum, but ships no values.
  scale: { distr: 4, asinh: 5, range: (_plot, _least, most) => [0, Math.max(MINUTE, 1.5 * most)] },
};

export const amountAxis: Axis = {
  describe: formatNumber,
  ticks: { values: (_plot, ticks) => ticks.map((tick) => compact.format(tick)) },
  scale: { range: (_plot, _least, most) => [0, 1.05 * most || 1] },
};

export function percentAxis(of = ""): Axis {
  return {
    describe: (percent) => `${formatNumber(percent)}% ${of}`.trim(),
    ticks: { values: (_plot, ticks) => ticks.map((tick) => `${tick}%`) },
  };
}
