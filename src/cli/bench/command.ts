import { Random } from "../../simulate/random.js";
import { Screen } from "../screen.js";
import { table } from "../table.js";
import { printableJson } from "../terminal.js";
import { formatSize } from "../../wording/text.js";
import { type Figures, measure } from "./measure.js";
import { loadOffers } from "./offers.js";
import { loadQueues } from "./queues.js";
import type { Size } from "./workload.js";

export interface BenchFlags extends Size {
  policy: "offers" | "queues";
  seed: number;
  json?: boolean;
}

/** Runs `fairlot bench`, and returns what it prints. */
export async function benchCommand(flags: BenchFlags): Promise<string> {
  const { policy, agents, roles, seed } = flags;
  const [screen, random] = [new Screen(), new Random(seed)];
  const onStep = (step: string): void => screen.showStatus(step);
  const measuring =
    policy === "offers" ? measure(loadOffers, flags, random, onStep) : measure(loadQueues, flags, random, onStep);
  const figures = await measuring.finally(() => screen.showStatus(""));
  return `${flags.json ? printableJson({ policy, agents, roles, seed, ...figures }) : asText(flags, figures)}\n`;
}

const rough = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
const time = (ms: number): string => (ms < 1000 ? `${rough(ms)} ms` : `${rough(ms / 1000)} s`);
const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

function asText({ policy, agents, roles, seed }: BenchFlags, figures: Figures): string {
  const [team, decision] = policy === "offers" ? ["role", "offer"] : ["queue", "placement"];
  const repeats = `median of ${figures.fullCycles}; the first took ${time(figures.firstCycleMs)}`;
  const changes = `median of ${figures.changes}; the slowest took ${time(figures.slowestChangeCycleMs)}`;
  const rows = [
    ["load", time(figures.loadMs), ""],
    ["full cycle", time(figures.fullCycleMs), figures.fullCycles > 1 ? repeats : ""],
    ["cycle after one change", time(figures.changeCycleMs), changes],
    ["decisions a second", rough(figures.decisionsPerSecond), `${counted(figures.decisions, decision)} a full cycle`],
    ["peak memory", formatSize(Math.round(figures.peakMemoryMiB)), "of the whole process"],
  ];
  return [
    `Policy ${policy}: ${counted(agents, "agent")} and ${counted(roles, team)}, from seed ${seed}.`,
    table(["what", "measured", "note"], ["l", "r", "l"], rows),
    `The decisions' fingerprint is ${figures.fingerprint}.`,
  ].join("\n\n");
}
