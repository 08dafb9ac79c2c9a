import { compareText, show } from "../engine/checks.js";
import type { Warning } from "../engine/common/warning.js";
import { at, type ErrorCode, FairlotError, within } from "../engine/errors.js";
import type { TraceJob } from "../files/traces/types.js";
import { checkAsks } from "../engine/scheduler/asks.js";
import { createSchedulerSync } from "../engine/scheduler/create.js";
import type { QueueOptions } from "../engine/scheduler/option-types.js";
import { ROOT, escapeName } from "../engine/scheduler/queue-path.js";
import type { QueueNode, SchedulerSync } from "../engine/scheduler/types.js";
import { QueueMapping } from "./queue-mapping.js";
import { Metrics } from "./metrics.js";
import type { JobOutcome, Run, SimulateOptions, SimulationResult } from "./types.js";

/** The reason for each error with which a queue refuses a job that is well formed. */
const REFUSALS: Partial<Record<ErrorCode, string>> = {
  QUEUE_STOPPED: "QUEUE_STOPPED",
  LIMIT_EXCEEDED: "LIMIT_EXCEEDED",
  INVALID_RESOURCES: "OVER_MAXIMUM_ALLOCATION",
  INVALID_QUEUE: "PARTITION_INACCESSIBLE",
};

/** The clock is whole, so that times that are equal on paper are equal on it. */
export function toMs(seconds: number): number {
  return Math.round(seconds * 1000);
}

/** What both experiments run on: the production scheduler under a clock of its own, and the figures. */
export class SimulatedCluster {
  nowMs = 0;
  /** The scheduler's clock counts from here, since a trace's may start anywhere. */
  originMs = 0;
  readonly scheduler: SchedulerSync;
  readonly metrics: Metrics;
  readonly #queueMapping: QueueMapping;
  readonly #warnings: Warning[] = [];
  readonly #explained = new Set<string>();
  /** Only then can the scheduler warn of an application. */
  readonly #ignoresCpus: boolean;

  constructor(options: SimulateOptions, agents: NonNullable<Run["agents"]>) {
    const { scheduler: settings, details = false, onJob } = options;
    this.#ignoresCpus = settings?.calculator === "memory";
    const onWarning = (warning: Warning): unknown => this.#warnings.push(warning);
    const clock = (): number => this.nowMs - this.originMs;
    const scheduler = (this.scheduler = at("scheduler", () => createSchedulerSync({ ...settings, clock, onWarning })));
    for (const agent of agents) {
      try {
        scheduler.addAgent(agent);
      } catch (error) {
        // They may have been shuffled, or come from the trace's header.
        throw options.agents ? within("agents", within(options.agents.indexOf(agent), error)) : error;
      }
    }
    const trees = [...new Set(["", ...agents.map(({ partition = "" }) => partition)])].map((each) =>
      scheduler.queueTree(each),
    );
    const parents = withTemplates(ROOT, scheduler.settings()).sort(compareText);
    const isParent = new Set(parents);
    const leaves = sumByPath(trees.flatMap(leavesOf))
      .filter(({ path }) => !isParent.has(path))
      .sort((a, b) => compareText(a.path, b.path));
    const [root] = sumByPath(trees);
    this.#queueMapping = new QueueMapping(
      leaves.map(({ path }) => path),
      parents,
    );
    this.metrics = new Metrics(leaves, root?.guarantee.quantities() ?? {}, details, onJob);
  }

  beginAt(timeMs: number): void {
    this.metrics.startSeconds = timeMs / 1000;
    this.nowMs = this.originMs = timeMs;
  }

  /** Ids in a trace may repeat, so the application gets another. If its queue refuses it, the outcome says so. */
  submit(applicationId: string, job: TraceJob): JobOutcome {
    const { id, user = "default", priority, asks } = job;
    const submitSeconds = this.nowMs / 1000;
    const outcome: JobOutcome = { id, queue: this.#queueMapping.leafFor(job), user, submitSeconds, preemptions: 0 };
    try {
      this.scheduler.submit({ id: applicationId, queue: outcome.queue, user, priority, asks });
      // A warning comes in a microtask of its own, just before this one.
      if (this.#ignoresCpus) queueMicrotask(() => this.#nameJobInWarning(applicationId, id));
    } catch (cause) {
      if (!(cause instanceof FairlotError)) throw cause;
      const { path, figures } = cause;
      const code = REFUSALS[cause.code];
      if (code === undefined || !areWellFormed(asks)) {
        throw new FairlotError(cause.code, `job ${show(id)}: ${cause.message}`, { cause, path, figures });
      }
      this.recordUnplaced(outcome, { code, message: cause.message });
    }
    return outcome;
  }

  #nameJobInWarning(applicationId: string, id: string): void {
    const subject = `application ${show(applicationId)} `;
    const warning = this.#warnings.find(({ message }) => message.startsWith(subject));
    if (warning) warning.message = `job ${show(id)} ${warning.message.slice(subject.length)}`;
  }

  /** A code alone does not say what to change, so the first job with each gets a warning with the numbers. */
  recordUnplaced(outcome: JobOutcome, { code, message }: { code: string; message: string }): void {
    outcome.unplaced = code;
    if (this.#explained.has(code)) return;
    this.#explained.add(code);
    this.#warnings.push({
      code: "JOB_UNPLACED",
      message: `job ${show(outcome.id)} is the first with ${code}: ${message}`,
    });
  }

  async result(used?: number[]): Promise<SimulationResult> {
    // The scheduler's warnings come after the call that caused them.
    await Promise.resolve();
    return this.metrics.result([...this.#warnings, ...this.#queueMapping.warnings], used);
  }
}

function areWellFormed(asks: unknown): boolean {
  try {
    checkAsks(asks);
    return true;
  } catch {
    return false;
  }
}

/** The paths of the queues that have one. */
function withTemplates(path: string, { queues = {}, template }: Pick<QueueOptions, "queues" | "template">): string[] {
  const below = Object.entries(queues).flatMap(([name, queue]) => withTemplates(`${path}.${escapeName(name)}`, queue));
  return template ? [path, ...below] : below;
}

function leavesOf(node: QueueNode): QueueNode[] {
  return node.children.length === 0 ? [node] : node.children.flatMap(leavesOf);
}

/** One node for each path, with its guarantees in all partitions. */
function sumByPath(nodes: QueueNode[]): QueueNode[] {
  const sums = new Map<string, QueueNode>();
  for (const node of nodes)
    sums.set(node.path, { ...node, guarantee: node.guarantee.add(sums.get(node.path)?.guarantee ?? "") });
  return [...sums.values()];
}
