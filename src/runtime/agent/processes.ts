import { statOf } from "../../system/proc.js";
import { signalGroup, signalProcess } from "../../system/programs.js";
import type { TaskCgroups } from "./cgroups/task-cgroups.js";

/** All of a task's processes: the wrapper's process group, and whatever else is in its cgroups. */
export class Processes {
  readonly #cgroups: TaskCgroups;
  #leader: number | undefined;

  constructor(cgroups: TaskCgroups) {
    this.#cgroups = cgroups;
  }

  /** Call only while the wrapper lives. Once its group has been empty, the number may be another's. */
  noteWrapper(pid: number | undefined): void {
    this.#leader ??= pid;
  }

  get areAlive(): boolean {
    return this.#cgroups.exist ? this.#cgroups.pids().length > 0 : this.#signalGroup(0);
  }

  /** Each gets it once, since many programs take a second SIGTERM as an order to stop cleaning up. */
  signal(signal: NodeJS.Signals): void {
    const others = this.#cgroups.pids().filter((pid) => groupOf(pid) !== this.#leader);
    this.#signalGroup(signal);
    for (const pid of others) signalProcess(pid, signal);
  }

  /** Call when the wrapper has ended. Cgroups are emptied as they are destroyed. */
  killStragglers(): void {
    if (!this.#cgroups.exist) this.#signalGroup("SIGKILL");
    this.#leader = undefined;
  }

  #signalGroup(signal: NodeJS.Signals | 0): boolean {
    if (this.#leader !== undefined && signalGroup(this.#leader, signal)) return true;
    this.#leader = undefined;
    return false;
  }
}

function groupOf(pid: number): number {
  return statOf(pid)?.group ?? NaN;
}
