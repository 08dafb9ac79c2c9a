// What ten times the busy cluster costs. A shared machine's speed drifts by more than the answer's margin between one
// long run and the next, so the two sizes run in two processes that take turns, and each is timed in its own.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { sharedClock } from "./timing.js";

const PROGRAM = fileURLToPath(new URL("growth-process.js", import.meta.url));
/** A process has to fill the caches again at each turn. With turns of 0.4 s, that slowed the small one by 3 to 7%. */
const TURN_MS = 2000;
const SAMPLES = 5;
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

const sum = (values) => values.reduce((a, b) => a + b, 0);
const overlap = (a, b) => Math.max(0, Math.min(a.to, b.to) - Math.max(a.from, b.from));

class Side {
  /** The timed spans of each finished run, and its placements. */
  runs = [];
  #turns = [];
  #child;

  constructor(...args) {
    this.#child = spawn(process.execPath, [PROGRAM, ...args], { stdio: ["ignore", "pipe", "inherit"] });
    this.#child.kill("SIGSTOP");
    createInterface(this.#child.stdout).on("line", (line) => this.runs.push(JSON.parse(line)));
  }

  async takeTurn() {
    const from = sharedClock();
    if (!this.#child.kill("SIGCONT")) throw new Error("a process of the growth benchmark has failed");
    await sleep(TURN_MS);
    this.#child.kill("SIGSTOP");
    this.#turns.push({ from, to: sharedClock() });
  }

  msOf({ spans }) {
    return sum(spans.flatMap((span) => this.#turns.map((turn) => overlap(span, turn))));
  }

  end() {
    this.#child.kill("SIGKILL");
  }
}

/** One large run, and the mean of the small ones that ended while it was timed. */
async function sample(placement, size) {
  const [small, large] = [new Side(placement, size, size), new Side(placement, size, 10 * size)];
  const runsBeside = () => small.runs.filter((run) => run.spans.at(-1).to > large.runs[0].spans[0].from);
  const endBoth = () => [small, large].forEach((side) => side.end());
  // A stopped process would stay for good, with its memory.
  const leave = (signal) => {
    endBoth();
    process.kill(process.pid, signal);
  };
  for (const signal of ENDING_SIGNALS) process.once(signal, leave);
  try {
    while (large.runs.length === 0 || runsBeside().length === 0) {
      await small.takeTurn();
      await large.takeTurn();
    }
  } finally {
    endBoth();
    for (const signal of ENDING_SIGNALS) process.off(signal, leave);
  }
  const smallMs = sum(runsBeside().map((run) => small.msOf(run))) / runsBeside().length;
  const largeMs = large.msOf(large.runs[0]);
  return { smallMs, largeMs, times: largeMs / smallMs, placed: large.runs[0].placed / small.runs[0].placed };
}

async function growth(placement, size) {
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await sample(placement, size));
  samples.sort((a, b) => a.times - b.times);
  const { smallMs, largeMs, times, placed } = samples[SAMPLES >> 1];
  const range = { least: samples[0].times, most: samples.at(-1).times };
  return { ms: smallMs, "ten times the size ms": largeMs, "times the placements": placed, times, ...range };
}

export const growthBenchmarks = {
  "spread-growth": (scale) => growth("spread", scale),
  "best-fit-growth": (scale) => growth("best-fit", scale),
};
