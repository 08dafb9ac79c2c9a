import {
  checkBoolean,
  checkChoice,
  checkFields,
  checkId,
  checkInteger,
  checkList,
  checkWholeBetween,
  firstRepeated,
  mismatch,
} from "../checks.js";
import { type Subject, expectOk } from "../common/status.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE } from "../kernel/protocol.js";
import { MAX_GPUS, QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { UNIT } from "../resources/amount.js";
import { quantityIn } from "../resources/bundle.js";
import type { SchedulerLink } from "./link.js";
import { type Demand, checkDemand } from "./resource-checks.js";
import type { Container, Victim } from "./types.js";

/** In the order of Locality. */
export const LOCALITIES = ["node-local", "rack-local", "off-switch"] as const;
const FIELDS = [
  "id",
  "applicationId",
  "askId",
  "agentId",
  "resources",
  "gpuIndices",
  "gpuShare",
  "locality",
  "master",
  // These two say nothing of what it holds, and are ignored.
  "preempted",
  "for",
] as const;
/** It leaves room for the ids that are still to be given out. */
const MAX_ADOPTED_ID = 2 ** 52;
/** Most containers have none, and an array for each would be a quarter of their memory. */
const NO_GPUS: readonly number[] = Object.freeze([]);

export interface Description {
  subject: Subject & { containerId: number; applicationId: string; agentId: string };
  askId: string;
  demand: Demand;
  locality: number;
  isMaster: boolean;
  gpuIndices: number[] | undefined;
}

function readGpuIndices(results: Results): readonly number[] {
  const count = results.next();
  if (count === 0) return NO_GPUS;
  const indices = new Array<number>(count);
  for (let i = 0; i < count; i++) indices[i] = results.next() | 0;
  return indices;
}

export function readContainer(link: SchedulerLink, results: Results, id = results.next()): Container {
  const applicationId = link.applications.idAt(results.next());
  const askId = link.readItem(results);
  const agentId = link.agents.idAt(results.next());
  const resources = link.readResources(results);
  const gpuShare = results.next();
  const locality = LOCALITIES[results.next()] ?? "off-switch";
  const gpuIndices = readGpuIndices(results);
  const container: Container = { id, applicationId, askId, agentId, resources, gpuIndices, locality };
  if (gpuShare > 0) container.gpuShare = gpuShare;
  return container;
}

export function readContainers(results: Results, link: SchedulerLink): Container[] {
  return results.list(() => readContainer(link, results));
}

/** Whom a victim makes room for, if anyone. */
export function readBeneficiary(link: SchedulerLink, results: Results): Pick<Victim, "for"> {
  const [slot, ask] = [results.next(), results.next()];
  if (slot === NONE) return {};
  return { for: { applicationId: link.applications.idAt(slot), askId: link.symbols.items.valueOf(ask) } };
}

export function readVictims(results: Results, link: SchedulerLink): Victim[] {
  return results.list(() => Object.assign(readContainer(link, results), readBeneficiary(link, results)));
}

export function containers(link: SchedulerLink): Outcome<Container[]> {
  link.beginQueueOp(QueueOp.ListContainers).end();
  return link.channel.call((results) =>
    results.list(() => {
      const container = readContainer(link, results);
      if (results.flag()) container.preempted = true;
      return container;
    }),
  );
}

function readFlag(results: Results): boolean {
  return results.flag();
}

export function release(link: SchedulerLink, id: unknown): Outcome<boolean> {
  const containerId = checkInteger("a container's id", id);
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Release).push(now).push(containerId).end();
  return link.channel.call(readFlag);
}

export function checkIndexList(value: unknown): number[] {
  return checkList("gpuIndices", value, (index) => checkWholeBetween("a GPU's index", index, 0, MAX_GPUS - 1));
}

function checkGpuIndices(value: unknown, { bundle, gpuShare }: Demand): number[] {
  const indices = checkIndexList(value);
  const count = gpuShare > 0 ? 1 : quantityIn(bundle, "gpus") / UNIT;
  if (indices.length === count && firstRepeated(indices) === undefined) return indices;
  return mismatch("gpuIndices", `${count} different ones, as many as the container has GPUs`, indices);
}

export function checkContainer(spec: unknown, largestId = MAX_ADOPTED_ID): Description {
  const fields = checkFields("a container", spec, FIELDS);
  const { id, askId = "default", locality = "off-switch", master = false } = fields;
  const demand = checkDemand(fields.resources, fields.gpuShare);
  return {
    subject: {
      containerId: id === undefined ? NONE : checkWholeBetween("a container's id", id, 0, largestId),
      applicationId: checkId("an applicationId", fields.applicationId),
      agentId: checkId("an agentId", fields.agentId),
    },
    askId: checkId("an askId", askId),
    demand,
    locality: LOCALITIES.indexOf(checkChoice("locality", locality, LOCALITIES)),
    isMaster: checkBoolean("master", master),
    gpuIndices: fields.gpuIndices === undefined ? undefined : checkGpuIndices(fields.gpuIndices, demand),
  };
}

export function writeContainer(link: SchedulerLink, description: Description): void {
  const { subject, demand, gpuIndices } = description;
  const writer = link.channel.commands.push(subject.containerId).push(link.applications.find(subject.applicationId));
  writer.push(link.item(description.askId)).push(link.agents.find(subject.agentId));
  link.writeBundle(demand.bundle);
  writer.push(demand.gpuShare).push(description.locality).flag(description.isMaster);
  if (gpuIndices) writer.list(gpuIndices);
  else writer.push(NONE);
}

export function adopt(link: SchedulerLink, spec: unknown): Outcome<Container> {
  const description = checkContainer(spec);
  const now = link.clock.now();
  const writer = link.beginQueueOp(QueueOp.Adopt).push(now);
  writeContainer(link, description);
  writer.end();
  return link.channel.call((results) => {
    expectOk(link, results, description.subject);
    return readContainer(link, results);
  });
}
