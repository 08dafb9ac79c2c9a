// The kernel's rejections, in words.
import { show } from "../checks.js";
import { type ErrorCode, FairlotError } from "../errors.js";
import { Status } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { MAX_UNITS } from "../resources/amount.js";
import { subtractBundle } from "../resources/bundle.js";
import { bundleOf } from "../resources/resources.js";
import { describeBundle } from "../resources/text-form.js";
import type { KernelLink } from "./link.js";

/** What the call was about, as far as its messages need it. */
export interface Subject {
  agentId?: string | undefined;
  frameworkId?: string;
  taskId?: string | undefined;
  applicationId?: string;
  containerId?: number;
  queue?: string;
  user?: string;
  /** Where it asked for resources. */
  source?: string;
}

export interface Rejection {
  code: ErrorCode;
  message: string;
}

export type Description = [code: ErrorCode, message: string];
export type Descriptions<Link> = Partial<
  Record<Status, (link: Link, results: Results, subject: Subject) => Description>
>;

const COMMON: Descriptions<KernelLink> = {
  [Status.UnknownAgent]: (_link, _results, { agentId }) => [
    "UNKNOWN_AGENT",
    `there is no agent ${show(agentId)}; add it with addAgent`,
  ],
  [Status.SumTooLarge]: (link, results) => [
    "LIMIT_EXCEEDED",
    `this would take the sum of ${link.readName(results)} past ${MAX_UNITS}, the largest amount; use a larger unit`,
  ],
  [Status.Insufficient]: (link, results, { source = "the agent" }) => {
    const wanted = bundleOf(link.readResources(results));
    const there = bundleOf(link.readResources(results));
    const lacking = describeBundle(subtractBundle(wanted, there));
    const message = `${describeBundle(wanted)} does not fit: ${source} has ${describeBundle(there)} left, and lacks ${lacking}`;
    return ["INSUFFICIENT_RESOURCES", message];
  },
};

export function describeDuplicateAgent(agentId: string): string {
  return `agent ${show(agentId)} already exists; use updateAgent to change it`;
}

export function unknownStatus(status: Status): never {
  throw new Error(`the kernel gave the unknown status ${status}`);
}

/** Reads what follows a status other than Ok. */
export function readRejection(link: KernelLink, results: Results, status: Status, subject: Subject): Rejection {
  const [code, message] = COMMON[status]?.(link, results, subject) ?? link.describe(status, results, subject);
  return { code, message };
}

/** Reads a status, and throws unless it is Ok. `undo` runs before that. */
export function expectOk(link: KernelLink, results: Results, subject: Subject, undo?: () => unknown): void {
  const status: Status = results.next();
  if (status === Status.Ok) return;
  const { code, message } = readRejection(link, results, status, subject);
  undo?.();
  throw new FairlotError(code, message);
}
