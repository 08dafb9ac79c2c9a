import type { Agent, Task, TaskResult } from "../agent/types.js";
import type { Warning } from "../engine/warning.js";
import { messageOf } from "../system/failures.js";
import { type AgentRecord, type Assignment, keys, toRecordChange } from "./records.js";
import { Outbox } from "./store/outbox.js";
import type { Change, Store } from "./store/store.js";
import type { Attempt } from "./types.js";

/** A task that ends sooner than this is reported once, not twice. */
const START_REPORT_MS = 50;

const UNKNOWN: Attempt = {
  state: "TASK_LOST",
  reason: "REASON_NO_EXIT_STATUS",
  message: "its agent was restarted, and has no record of it",
};

/** An assignment that has been taken up. */
interface Duty {
  task?: Task;
  isStopped: boolean;
}

/** An agent's side of the loop: it runs what the store assigns to it, reports on that, and kills all else. */
export class Runner {
  readonly #agent: Agent;
  readonly #outbox: Outbox;
  readonly #duties = new Map<string, Duty>();
  /** Until the tasks that are no longer assigned have ended, their room is not free. */
  #strays: Promise<unknown> = Promise.resolve();
  #unfollow: (() => void) | undefined;
  #isClosed = false;

  private constructor(agent: Agent, outbox: Outbox) {
    this.#agent = agent;
    this.#outbox = outbox;
  }

  /** Call as soon as the agent has started, before it can have pruned a task that has yet to be reported. */
  static async start(store: Store, agent: Agent, warn: (warning: Warning) => void): Promise<Runner> {
    const runner = new Runner(agent, new Outbox(store, warn));
    const { id, resources } = agent.info;
    let known: Map<string, Task> | undefined = new Map(agent.tasks().map((task) => [task.id, task]));
    runner.#unfollow = await store.follow(keys.work(id), (changes) => {
      if (known) runner.#resume(changes, known);
      else runner.#note(changes);
      known = undefined;
    });
    try {
      const record: AgentRecord = { info: { ...agent.info, resources: String(resources) } };
      await store.commit([{ key: keys.agent(id), value: record }]);
      await store.announce(keys.presence(id), true);
    } catch (error) {
      await runner.close();
      throw error;
    }
    return runner;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#unfollow?.();
    await this.#outbox.close();
  }

  /** An assignment from before is never launched: it may have run, and its record been lost with the power. */
  #resume(changes: readonly Change[], known: Map<string, Task>): void {
    const records = changes.map(toRecordChange);
    const reports = new Map(records.flatMap(({ kind, item, value }) => (kind === "report" ? [[item, value]] : [])));
    for (const { kind, item: id, value } of records) {
      if (kind !== "assignment" || !value) continue;
      const duty: Duty = { task: known.get(id), isStopped: false };
      known.delete(id);
      this.#duties.set(id, duty);
      if (duty.task) this.#watch(id, duty.task);
      else if (reports.get(id)?.finishedAt === undefined) this.#report(id, { ...UNKNOWN, finishedAt: Date.now() });
      if (value.stop) this.#stop(duty);
    }
    this.#strays = Promise.all([...known.values()].map((task) => task.kill()));
  }

  #note(changes: readonly Change[]): void {
    for (const { kind, item: id, value } of changes.map(toRecordChange)) {
      if (kind !== "assignment") continue;
      let duty = this.#duties.get(id);
      if (!duty && value) {
        this.#duties.set(id, (duty = { isStopped: false }));
        void this.#launch(value, duty);
      }
      if (duty && (!value || value.stop)) this.#stop(duty);
      if (value) continue;
      this.#duties.delete(id);
      const task = duty?.task;
      if (task?.state === "TASK_RUNNING") this.#strays = this.#strays.then(() => task.finished);
    }
  }

  async #launch({ launch }: Assignment, duty: Duty): Promise<void> {
    await this.#strays;
    if (this.#isClosed) return;
    const end = (attempt: Attempt): void => this.#report(launch.id, { ...attempt, finishedAt: Date.now() });
    if (duty.isStopped) {
      end({ state: "TASK_KILLED", reason: "REASON_KILLED", message: "it was killed before it started" });
      return;
    }
    try {
      duty.task = await this.#agent.launch(launch);
    } catch (error) {
      end({ state: "TASK_ERROR", reason: "REASON_TASK_INVALID", message: messageOf(error) });
      return;
    }
    this.#watch(launch.id, duty.task);
    if (duty.isStopped as boolean) this.#stop(duty);
  }

  #stop(duty: Duty): void {
    duty.isStopped = true;
    void duty.task?.kill();
  }

  #watch(id: string, task: Task): void {
    const { gpus, startedAt, sandboxPath, stdoutPath, stderrPath } = task;
    const started: Attempt = { state: "TASK_RUNNING", gpus, startedAt, sandboxPath, stdoutPath, stderrPath };
    const timer = setTimeout(() => this.#report(id, started), START_REPORT_MS);
    void task.finished.then((result: TaskResult) => {
      clearTimeout(timer);
      if (result.state !== "TASK_RUNNING") this.#report(id, { ...started, ...result });
    });
  }

  #report(id: string, value: Attempt): void {
    if (this.#duties.has(id)) this.#outbox.send({ key: keys.report(this.#agent.info.id, id), value });
  }
}
