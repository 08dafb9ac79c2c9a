import { Random } from "../../simulate/random.js";
import { Screen } from "../screen.js";
import { table } from "../table.js";
import { printableJson } from "../terminal.js";
import { formatSize } from "../../wording/text.js";
import { describeMachine, thisMachine } from "./machine.js";
import { type Figures, type Range, measure } from "./measure.js";
import { loadOffers } from "./offers.js";
import { loadQueues } from "./queues.js";
import type { Size } from "./workload.js";

export interface BenchFlags extends Size {
  policy: "offers" | "queues";
  seed: number;
  json?: boolean;
}

/** Runs `fairlot bench`, and returns what it prints. */
export async function benchCommand(flags: BenchFlags, version: string): Promise<string> {
  const { policy, agents, roles, seed } = flags;
  const [screen, random] = [new Screen(), new Random(seed)];
  const onStep = (step: string): void => screen.showStatus(step);
  const measuring =
    policy === "offers" ? measure(loadOffers, flags, random, onStep) : measure(loadQueues, flags, random, onStep);
  const figures = await measuring.finally(() => screen.showStatus(""));
  const machine = thisMachine();
  if (flags.json) return `${printableJson({ version, machine, policy, agents, roles, seed, ...figures })}\n`;
  return `${asText(flags, figures, `Fairlot ${version} on ${describeMachine(machine)}.`)}\n`;
}

const rough = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
const time = (ms: number): string => (ms < 1000 ? `${rough(ms)} ms` : `${rough(ms / 1000)} s`);
const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

function asText({ policy, agents, roles, seed }: BenchFlags, figures: Figures, setting: string): string {
  const [team, decision] = policy === "offers" ? ["role", "offer"] : ["queue", "placement"];
  const repeats = `median of ${figures.fullCycles}; the first took ${time(figures.firstCycleMs)}`;
  const spread = (range: Range, runs: number, format: (value: number) => string): string =>
    runs > 1 ? range.map(format).join(" to ") : "one run";
  const { fullCycles, changes } = figures;
  const rows = [
    ["load", time(figures.loadMs), "one run", ""],
    [
      "full cycle",
      time(figures.fullCycleMs),
      spread(figures.fullCycleRangeMs, fullCycles, time),
      fullCycles > 1 ? repeats : "",
    ],
    [
      "cycle after one change",
      time(figures.changeCycleMs),
      spread(figures.changeCycleRangeMs, changes, time),
      `median of ${changes}`,
    ],
    [
      "decisions a second",
      rough(figures.decisionsPerSecond),
      spread(figures.decisionsPerSecondRange, fullCycles, rough),
      `${counted(figures.decisions, decision)} a full cycle`,
    ],
    ["peak memory", formatSize(Math.round(figures.peakMemoryMiB)), "", "of the whole process"],
  ];
  return [
    `Policy ${policy}: ${counted(agents, "agent")} and ${counted(roles, team)}, from seed ${seed}.\n${setting}`,
    table(["what", "measured", "range", "note"], ["l", "r", "r", "l"], rows),
    `The decisions' fingerprint is ${figures.fingerprint}. To repeat this run:\n` +
      `fairlot bench --policy ${policy} --agents ${agents} --roles ${roles} --seed ${seed}`,
  ].join("\n\n");
}
