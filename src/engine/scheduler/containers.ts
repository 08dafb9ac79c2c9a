import {
  checkBoolean,
  checkId,
  checkInteger,
  checkList,
  checkWholeBetween,
  firstRepeated,
  mismatch,
} from "../checks.js";
import { type Subject, expectOk } from "../common/status.js";
import { at } from "../errors.js";
import { objectOf, oneOf, selfNamed, unchecked } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE } from "../kernel/protocol.js";
import { MAX_GPUS, QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { UNIT } from "../resources/amount.js";
import { quantityIn } from "../resources/bundle.js";
import { checkGpuShare } from "../resources/gpu-share.js";
import type { SchedulerLink } from "./link.js";
import { type Demand, checkDemand } from "./resource-checks.js";
import type { Container, Victim } from "./types.js";

/** In the order of Locality. */
export const LOCALITIES = ["node-local", "rack-local", "off-switch"] as const;
const checkContainerFields = objectOf({
  id: unchecked,
  applicationId: { check: checkId, what: "an applicationId", required: true },
  askId: { check: checkId, what: "an askId", default: "default" },
  agentId: { check: checkId, what: "an agentId", required: true },
  resources: unchecked,
  gpuIndices: selfNamed(checkIndexList),
  gpuShare: selfNamed(checkGpuShare),
  locality: { check: oneOf(LOCALITIES), default: "off-switch" },
  master: { check: checkBoolean, default: false },
  // These two say nothing of what it holds, and are ignored.
  preempted: unchecked,
  for: unchecked,
});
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

function checkGpuCount(indices: number[], { bundle, gpuShare }: Demand): void {
  const count = gpuShare > 0 ? 1 : quantityIn(bundle, "gpus") / UNIT;
  if (indices.length === count && firstRepeated(indices) === undefined) return;
  const expected = `${count} different ones, as many as the container has GPUs`;
  mismatch("gpuIndices", expected, indices, { path: ["gpuIndices"], figures: { count } });
}

export function checkContainer(spec: unknown, largestId = MAX_ADOPTED_ID): Description {
  const fields = checkContainerFields("a container", spec);
  const { id, applicationId, askId, agentId, gpuIndices, locality, master } = fields;
  const demand = checkDemand(fields.resources, fields.gpuShare);
  const containerId = id === undefined ? NONE : at("id", () => checkWholeBetween("a container's id", id, 0, largestId));
  if (gpuIndices) checkGpuCount(gpuIndices, demand);
  const subject = { containerId, applicationId, agentId };
  return { subject, askId, demand, locality: LOCALITIES.indexOf(locality), isMaster: master, gpuIndices };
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
