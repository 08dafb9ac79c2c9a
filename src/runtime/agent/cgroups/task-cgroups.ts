import { mkdirSync } from "node:fs";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Usage } from "../types.js";
import { killAll } from "./freezer.js";
import { Group } from "./group.js";
import { type Feature, type Layout, type Root, SUBSYSTEMS } from "./layout.js";
import { type MemorySample, oomKillsIn, sampleMemory } from "./memory.js";
import type { Limits } from "./subsystem.js";

const LONGEST_PAUSE_MS = 200;

/** A task's cgroup in each hierarchy, as one thing. With an empty layout it does nothing. */
export class TaskCgroups {
  readonly #parts: { root: Root; group: Group }[];

  constructor(layout: Layout, name: string) {
    this.#parts = layout.map((root) => ({ root, group: new Group(root.path, root.version).child(name) }));
  }

  /** The names of the tasks that have a cgroup there. */
  static namesIn(layout: Layout): Set<string> {
    return new Set(layout.flatMap(({ path, version }) => new Group(path, version).childNames()));
  }

  get exist(): boolean {
    return this.#parts.length > 0;
  }

  /** A process of one thread joins by writing 0 to each. v1's file for threads spares it a system-wide lock. */
  get joinFiles(): string[] {
    return this.#parts.map(({ group }) => `${group.path}/${group.version === 1 ? "tasks" : "cgroup.procs"}`);
  }

  /** What perf calls it. */
  get perfName(): string | undefined {
    const part = this.#partFor("perf");
    return part && relative(part.root.mount, part.group.path);
  }

  get hasMetOom(): boolean {
    const part = this.#partFor("memory");
    return part !== undefined && (oomKillsIn(part.group) ?? 0) > 0;
  }

  sampleMemory(): MemorySample | undefined {
    const part = this.#partFor("memory");
    return part && sampleMemory(part.group);
  }

  create(limits: Limits): void {
    for (const { root, group } of this.#parts) {
      mkdirSync(group.path);
      for (const feature of root.features) SUBSYSTEMS[feature].limit?.(group, limits);
    }
  }

  usage(): Partial<Usage> {
    const figures = this.#parts.flatMap(({ root, group }) =>
      root.features.flatMap((feature) => Object.entries<unknown>(SUBSYSTEMS[feature].usage?.(group) ?? {})),
    );
    return Object.fromEntries(figures.filter(([, value]) => value !== undefined));
  }

  pids(): number[] {
    return [...new Set(this.#parts.flatMap(({ group }) => group.pids()))];
  }

  /** Kills whatever is in them, and removes them. Returns false if that takes longer, as when a driver hangs. */
  async destroy(withinMs: number): Promise<boolean> {
    const deadline = performance.now() + withinMs;
    for (let pauseMs = 1; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const busy = this.#parts.filter(({ group }) => !group.removeTree());
      const killer = busy.find(({ root }) => root.features.includes("kill")) ?? busy[0];
      if (!killer) return true;
      if (performance.now() > deadline) return false;
      await killAll(killer.group);
      await sleep(pauseMs);
    }
  }

  #partFor(feature: Feature): { root: Root; group: Group } | undefined {
    return this.#parts.find(({ root }) => root.features.includes(feature));
  }
}
