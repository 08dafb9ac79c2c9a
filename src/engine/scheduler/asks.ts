import { checkBoolean, checkId, checkList, checkWholeBetween, checkWord, firstRepeated, show } from "../checks.js";
import { checkConstraints } from "../common/constraints.js";
import { FairlotError, at } from "../errors.js";
import { between, checkValues, objectOf, selfNamed, unchecked, wholeBetween } from "../fields.js";
import type { AgentSelector } from "../kernel/agent-selector.js";
import { NONE, NO_CONSTRAINTS } from "../kernel/protocol.js";
import { AskFlag, Unstated } from "../kernel/queue-protocol.js";
import { checkGpuShare } from "../resources/gpu-share.js";
import type { SchedulerLink } from "./link.js";
import { checkPriority } from "./queue-checks.js";
import { type Demand, checkDemand } from "./resource-checks.js";

const MAX_COUNT = 2 ** 31 - 1;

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
  return Object.entries(
    checkValues(what, value, (place, count) => checkWholeBetween(`${show(place)} in ${what}`, count, 0, MAX_COUNT)),
  );
}

const checkPreference = objectOf({ agents: checkCounts, racks: checkCounts }, (field) => `prefer.${field}`);

const checkAskFields = objectOf({
  id: { check: checkId, what: "an ask's id" },
  resources: unchecked,
  count: wholeBetween(0, MAX_COUNT),
  order: checkPriority,
  prefer: checkPreference,
  relaxLocality: checkBoolean,
  partition: checkWord,
  constraints: selfNamed(checkConstraints),
  gang: checkBoolean,
  gpuShare: selfNamed(checkGpuShare),
  estimateSeconds: between(0, Infinity),
  master: checkBoolean,
});

function unstatedIn(fields: Record<string, unknown>): number {
  const lacksDemand = fields.resources === undefined && fields.gpuShare === undefined;
  const bits = Object.entries(UNSTATED).map(([field, bit]) => (fields[field] === undefined ? bit : 0));
  return bits.reduce((all: number, bit) => all | bit, lacksDemand ? Unstated.Demand : 0);
}

function checkMasterCount(count: number): void {
  at("count", () => checkWholeBetween("a master's count", count, 0, 1));
}

export function checkAsk(value: unknown, isAdded = false): Terms {
  const fields = checkAskFields("an ask", value);
  const {
    id = "default",
    count = 1,
    order = 0,
    estimateSeconds = Infinity,
    gang,
    master,
    relaxLocality = true,
  } = fields;
  const agents = fields.prefer?.agents ?? NO_COUNTS;
  const racks = fields.prefer?.racks ?? NO_COUNTS;
  const unstated = isAdded ? unstatedIn(fields) : undefined;
  const demand = (unstated ?? 0) & Unstated.Demand ? NO_DEMAND : checkDemand(fields.resources, fields.gpuShare);
  if (master) checkMasterCount(count);
  if (!relaxLocality && count > 0 && agents.length + racks.length === 0) {
    const message = `ask ${show(id)} has relaxLocality: false, so it must prefer some agents or racks`;
    throw new FairlotError("INVALID_ARGUMENT", message, { path: ["relaxLocality"] });
  }
  const flags =
    (gang ? AskFlag.Gang : 0) |
    (master ? AskFlag.Master : 0) |
    (racks.length > 0 ? AskFlag.HasRacks : 0) |
    (relaxLocality ? 0 : AskFlag.Strict);
  const { partition, constraints: selector } = fields;
  return {
    id,
    demand,
    count,
    order,
    partition,
    selector,
    flags,
    estimateMs: estimateSeconds * 1000,
    agents,
    racks,
    unstated,
  };
}

export function checkAsks(value: unknown, isAdded = false): Terms[] {
  const asks = checkList("asks", value, (item) => checkAsk(item, isAdded));
  const repeated = asks.length < 2 ? undefined : firstRepeated(asks.map((terms) => terms.id));
  if (repeated === undefined) return asks;
  const path = [asks.findLastIndex((terms) => terms.id === repeated), "id"];
  throw new FairlotError("DUPLICATE_ID", `two asks have the id ${show(repeated)}; give each its own`, { path });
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
