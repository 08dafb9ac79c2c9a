import { createHash } from "node:crypto";
import type { Random } from "../../simulate/random.js";
import type { Decision, Size, Workload } from "./workload.js";

/** A large cluster gets fewer full cycles. Their number follows from its size, not the time, so that runs decide alike. */
const AGENTS_OF_ALL_CYCLES = 500_000;
const MOST_FULL_CYCLES = 5;
const CHANGES = 101;

/** The least and the most. */
export type Range = [number, number];

export interface Figures {
  loadMs: number;
  /** Before V8 has optimised the kernel. */
  firstCycleMs: number;
  /** The median of `fullCycles`, each from an empty cluster. */
  fullCycleMs: number;
  fullCycleRangeMs: Range;
  fullCycles: number;
  /** In the first cycle. */
  decisions: number;
  decisionsPerSecond: number;
  decisionsPerSecondRange: Range;
  /** The median of `changes`: giving one decision back, and the cycle after it. */
  changeCycleMs: number;
  changeCycleRangeMs: Range;
  slowestChangeCycleMs: number;
  changes: number;
  /** Of the whole process. */
  peakMemoryMiB: number;
  /** A hash of who got which agent, over all cycles. */
  fingerprint: string;
}

export async function measure<T extends Decision>(
  load: (size: Size, random: Random) => Promise<Workload<T>>,
  size: Size,
  random: Random,
  onStep: (step: string) => void,
): Promise<Figures> {
  onStep("loading the cluster");
  const [workload, loadMs] = await timed(() => load(size, random));
  const hash = createHash("sha256");
  const note = (decisions: readonly T[]): void => {
    for (const each of decisions) hash.update(`${workload.ownerOf(each)} ${each.agentId}\n`);
  };

  const fullCycles = Math.min(MOST_FULL_CYCLES, Math.ceil(AGENTS_OF_ALL_CYCLES / size.agents));
  const full: { ms: number; decisions: number }[] = [];
  let held: T[] = [];
  while (full.length < fullCycles) {
    onStep(`full cycle ${full.length + 1} of ${fullCycles}`);
    if (full.length > 0) await workload.reset(held.splice(0));
    const [decisions, ms] = await timed(() => workload.cycle());
    full.push({ ms, decisions: decisions.length });
    note((held = decisions));
  }

  onStep("cycles after one change");
  const changeMs: number[] = [];
  while (changeMs.length < CHANGES && held.length > 0) {
    const [chosen] = held.splice(random.below(held.length), 1) as [T];
    const [[, decisions], ms] = await timed(() => Promise.all([workload.giveBack(chosen), workload.cycle()]));
    changeMs.push(ms);
    note(decisions);
    for (const each of decisions) held.push(each);
  }
  await workload.close();

  const fullMs = full.map(({ ms }) => ms);
  const rates = full.map(({ ms, decisions }) => (1000 * decisions) / ms);
  return {
    loadMs,
    firstCycleMs: full[0]?.ms ?? 0,
    fullCycleMs: median(fullMs),
    fullCycleRangeMs: rangeOf(fullMs),
    fullCycles,
    decisions: full[0]?.decisions ?? 0,
    decisionsPerSecond: median(rates),
    decisionsPerSecondRange: rangeOf(rates),
    changeCycleMs: median(changeMs),
    changeCycleRangeMs: rangeOf(changeMs),
    slowestChangeCycleMs: Math.max(0, ...changeMs),
    changes: changeMs.length,
    peakMemoryMiB: process.resourceUsage().maxRSS / 1024,
    fingerprint: hash.digest("hex").slice(0, 16),
  };
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

function rangeOf(values: readonly number[]): Range {
  return values.length === 0 ? [0, 0] : [Math.min(...values), Math.max(...values)];
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}
