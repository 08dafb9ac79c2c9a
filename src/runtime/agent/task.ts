import { objectOf } from "../../engine/fields.js";
import type { Resources } from "../../engine/resources/resources.js";
import { PROGRAM_SCHEMA } from "./program.js";
import type { Supervisor } from "./supervisor.js";
import type { TaskFiles } from "./task-files.js";
import type { AgentTask, TaskResult, TaskState, Usage } from "./types.js";

interface TaskInfo {
  id: string;
  resources: Resources;
  gpus: readonly string[];
  startedAt: number;
}

/** A task as users see it. Once it has ended, it keeps only its result. */
export class LocalTask implements AgentTask {
  readonly id: string;
  readonly resources: Resources;
  readonly gpus: readonly string[];
  readonly startedAt: number;
  readonly sandboxPath: string;
  readonly stdoutPath: string;
  readonly stderrPath: string;
  readonly finished: Promise<TaskResult>;
  #progress: Supervisor | TaskResult;

  constructor(info: TaskInfo, files: TaskFiles, progress: Supervisor | TaskResult) {
    ({ id: this.id, resources: this.resources, gpus: this.gpus, startedAt: this.startedAt } = info);
    ({ sandboxPath: this.sandboxPath, stdoutPath: this.stdoutPath, stderrPath: this.stderrPath } = files);
    this.#progress = progress;
    this.finished =
      "state" in progress
        ? Promise.resolve(progress)
        : progress.ended.then((result) => (this.#progress = result ?? leftRunning(progress.usage())));
  }

  get state(): TaskState {
    return "state" in this.#progress ? this.#progress.state : "TASK_RUNNING";
  }

  usage(): Usage {
    return "state" in this.#progress ? this.#progress.usage : this.#progress.usage();
  }

  async kill(options: unknown = {}): Promise<TaskResult> {
    const { graceSeconds } = objectOf({ graceSeconds: PROGRAM_SCHEMA.graceSeconds })("the options", options);
    if (!("state" in this.#progress)) this.#progress.stop("kill", graceSeconds);
    return this.finished;
  }
}

function leftRunning(usage: Usage): TaskResult {
  const message = "its agent was closed while it ran";
  return { state: "TASK_RUNNING", reason: "REASON_AGENT_CLOSED", message, usage, finishedAt: Date.now() };
}
