import { show } from "../checks.js";
import type { Warning } from "../engine/warning.js";
import { FairlotError } from "../errors.js";
import type { TraceJob } from "../files/traces/types.js";
import { createSchedulerSync } from "../scheduler/create.js";
import type { QueueNode, SchedulerSync } from "../scheduler/types.js";
import { Routing } from "./routing.js";
import { Tally } from "./tally.js";
import type { JobOutcome, Run, SimulateOptions, SimulationResult } from "./types.js";

/** What a queue refuses in operation, as opposed to a job that is malformed. */
const REFUSALS = ["QUEUE_STOPPED", "LIMIT_EXCEEDED"];

/** What both experiments run on: the production scheduler under a clock of its own, and the figures. */
export class Stage {
  nowMs = 0;
  /** The scheduler's clock counts from here, since a trace's may start anywhere. */
  originMs = 0;
  readonly scheduler: SchedulerSync;
  readonly tally: Tally;
  readonly #routing: Routing;
  readonly #warnings: Warning[] = [];

  constructor({ scheduler: settings, details = false, onJob }: SimulateOptions, agents: NonNullable<Run["agents"]>) {
    const onWarning = (warning: Warning): unknown => this.#warnings.push(warning);
    const scheduler = (this.scheduler = createSchedulerSync({
      ...settings,
      clock: () => this.nowMs - this.originMs,
      onWarning,
    }));
    for (const agent of agents) scheduler.addAgent(agent);
    const trees = [...new Set(["", ...agents.map(({ partition = "" }) => partition)])].map((each) =>
      scheduler.queueTree(each),
    );
    const leaves = sumByPath(trees.flatMap(leavesOf));
    const [root] = sumByPath(trees);
    this.#routing = new Routing(leaves.map(({ path }) => path));
    this.tally = new Tally(leaves, root?.guarantee.quantities() ?? {}, details, onJob);
  }

  beginAt(seconds: number): void {
    this.tally.startSeconds = seconds;
    this.nowMs = this.originMs = seconds * 1000;
  }

  /** Ids in a trace may repeat, so the application gets another. If its queue refuses it, the outcome says so. */
  submit(applicationId: string, job: TraceJob): JobOutcome {
    const { id, user = "default", priority, asks, submitSeconds } = job;
    const outcome: JobOutcome = { id, queue: this.#routing.leafFor(job), user, submitSeconds, preemptions: 0 };
    try {
      this.scheduler.submit({ id: applicationId, queue: outcome.queue, user, priority, asks });
    } catch (cause) {
      if (!(cause instanceof FairlotError)) throw cause;
      if (!REFUSALS.includes(cause.code))
        throw new FairlotError(cause.code, `job ${show(id)}: ${cause.message}`, { cause });
      outcome.unplaced = cause.code;
    }
    return outcome;
  }

  async result(used?: number[]): Promise<SimulationResult> {
    // The scheduler's warnings come after the call that caused them.
    await Promise.resolve();
    return this.tally.result([...this.#warnings, ...this.#routing.warnings], used);
  }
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
