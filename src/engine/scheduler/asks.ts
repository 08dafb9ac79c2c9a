import {
  checkBetween,
  checkBoolean,
  checkFields,
  checkId,
  checkList,
  checkWholeBetween,
  checkWord,
  firstRepeated,
  show,
} from "../checks.js";
import { checkConstraints } from "../common/constraints.js";
import { FairlotError } from "../errors.js";
import type { AgentSelector } from "../kernel/agent-selector.js";
import { NONE, NO_CONSTRAINTS } from "../kernel/protocol.js";
import { AskFlag, Unstated } from "../kernel/queue-protocol.js";
import { checkValues } from "./fields.js";
import type { SchedulerLink } from "./link.js";
import { checkPriority } from "./queue-checks.js";
import { type Demand, checkDemand } from "./resource-checks.js";

const MAX_COUNT = 2 ** 31 - 1;
const ASK_FIELDS = [
  ...(["id", "resources", "count", "order", "prefer", "relaxLocality", "partition"] as const),
  ...(["constraints", "gang", "gpuShare", "estimateSeconds", "master"] as const),
];

type Counts = readonly [place: string, count: number][];

const NO_COUNTS: Counts = [];
const NO_DEMAND: Demand = { bundle: [], gpuShare: 0 };
const UNSTATED = {
  ...{ gang: Unstated.Gang, master: Unstated.Master, relaxLocality: Unstated.Strict, order: Unstated.Order },
  ...{ partition: Unstated.Partition, constraints: Unstated.Constraints, estimateSeconds: Unstated.Estimate },
};

export interface Terms {
  id: string;
  demand: Demand;
  count: number;
  order: number;
  partition: string | undefined;
  selector: AgentSelector | undefined;
  flags: number;
  estimateMs: number;
  agents: Counts;
  racks: Counts;
  /** Only in an ask that is added to. */
  unstated: number | undefined;
}

function checkCounts(what: string, value: unknown): Counts {
  if (value === undefined) return NO_COUNTS;
  return Object.entries(
    checkValues(what, value, (place, count) => checkWholeBetween(`${show(place)} in ${what}`, count, 0, MAX_COUNT)),
  );
}

function addPreference(terms: Terms, prefer: unknown = {}, relaxLocality: unknown = true): void {
  const { agents, racks } = checkFields("prefer", prefer, ["agents", "racks"]);
  terms.agents = checkCounts("prefer.agents", agents);
  terms.racks = checkCounts("prefer.racks", racks);
  if (terms.racks.length > 0) terms.flags |= AskFlag.HasRacks;
  if (checkBoolean("relaxLocality", relaxLocality)) return;
  terms.flags |= AskFlag.Strict;
  if (terms.agents.length + terms.racks.length > 0 || terms.count === 0) return;
  throw new FairlotError(
    "INVALID_ARGUMENT",
    `ask ${show(terms.id)} has relaxLocality: false, so it must prefer some agents or racks`,
  );
}

function unstatedIn(fields: Record<string, unknown>): number {
  const lacksDemand = fields.resources === undefined && fields.gpuShare === undefined;
  const bits = Object.entries(UNSTATED).map(([field, bit]) => (fields[field] === undefined ? bit : 0));
  return bits.reduce((all: number, bit) => all | bit, lacksDemand ? Unstated.Demand : 0);
}

export function checkAsk(value: unknown, isAdded = false): Terms {
  const fields = checkFields("an ask", value, ASK_FIELDS);
  const { id = "default", count = 1, order = 0, gang = false, master = false, estimateSeconds = Infinity } = fields;
  const isMaster = checkBoolean("master", master);
  const unstated = isAdded ? unstatedIn(fields) : undefined;
  const terms: Terms = {
    id: checkId("an ask's id", id),
    demand: (unstated ?? 0) & Unstated.Demand ? NO_DEMAND : checkDemand(fields.resources, fields.gpuShare),
    count: checkWholeBetween(isMaster ? "a master's count" : "count", count, 0, isMaster ? 1 : MAX_COUNT),
    order: checkPriority("order", order),
    partition: fields.partition === undefined ? undefined : checkWord("partition", fields.partition),
    selector: fields.constraints === undefined ? undefined : checkConstraints(fields.constraints),
    flags: (checkBoolean("gang", gang) ? AskFlag.Gang : 0) | (isMaster ? AskFlag.Master : 0),
    estimateMs: checkBetween("estimateSeconds", estimateSeconds, 0, Infinity) * 1000,
    agents: NO_COUNTS,
    racks: NO_COUNTS,
    unstated,
  };
  if (fields.prefer !== undefined || fields.relaxLocality !== undefined)
    addPreference(terms, fields.prefer, fields.relaxLocality);
  return terms;
}

export function checkAsks(value: unknown, isAdded = false): Terms[] {
  const asks = checkList("asks", value, (item) => checkAsk(item, isAdded));
  const repeated = asks.length < 2 ? undefined : firstRepeated(asks.map((terms) => terms.id));
  if (repeated === undefined) return asks;
  throw new FairlotError("DUPLICATE_ID", `two asks have the id ${show(repeated)}; give each its own`);
}

function writeCounts(link: SchedulerLink, counts: Counts): void {
  const writer = link.channel.commands.push(counts.length);
  for (const [place, count] of counts) writer.push(link.item(place)).push(count);
}

export function writeTerms(link: SchedulerLink, terms: Terms): void {
  const { demand, partition, selector } = terms;
  const writer = link.channel.commands.push(link.item(terms.id));
  link.writeBundle(demand.bundle);
  writer.push(demand.gpuShare).push(terms.count).push(terms.order);
  writer.push(partition === undefined ? NONE : link.partition(partition));
  writer.push(selector ? link.symbols.selector(selector).id : NO_CONSTRAINTS);
  writer.push(terms.flags).push(terms.estimateMs);
  writeCounts(link, terms.agents);
  writeCounts(link, terms.racks);
  if (terms.unstated !== undefined) writer.push(terms.unstated);
}
