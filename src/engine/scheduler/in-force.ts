// The options that the kernel has accepted. A value never changes, so forks share it.
import type { Queue, Queues } from "./queue-checks.js";
import type { Settings } from "./settings.js";

/** Applying edits copies their siblings, so that waits until the result is read, or for this many. */
const MOST_EDITS = 4096;

export interface QueueEdit {
  /** From the top level down. */
  names: readonly string[];
  /** Undefined removes it. */
  queue: Queue | undefined;
}

interface Edits {
  latest: QueueEdit;
  earlier: Edits | undefined;
  count: number;
}

export class SettingsInForce {
  #base: Settings;
  #edits: Edits | undefined;

  constructor(base: Settings = {}, edits?: Edits) {
    this.#base = base;
    this.#edits = edits;
  }

  get current(): Settings {
    if (this.#edits === undefined) return this.#base;
    const edits: QueueEdit[] = [];
    for (let each: Edits | undefined = this.#edits; each; each = each.earlier) edits.push(each.latest);
    this.#edits = undefined;
    return (this.#base = { ...this.#base, queues: edited(this.#base.queues, edits.reverse(), 0) });
  }

  with(settings: Settings): SettingsInForce {
    return new SettingsInForce({ ...this.current, ...settings });
  }

  withEdit(latest: QueueEdit): SettingsInForce {
    const count = (this.#edits?.count ?? 0) + 1;
    if (count > MOST_EDITS) return this.with({}).withEdit(latest);
    return new SettingsInForce(this.#base, { latest, earlier: this.#edits, count });
  }
}

/** The edits are for these siblings, which lie at that depth, or for queues below them. */
function edited(siblings: Queues | undefined, edits: QueueEdit[], depth: number): Queues {
  const byName = new Map(Object.entries(siblings ?? {}));
  const editsBelow = new Map<string, QueueEdit[]>();
  for (const edit of edits) {
    const name = edit.names[depth] ?? "";
    if (edit.names.length > depth + 1) {
      if (!editsBelow.get(name)?.push(edit)) editsBelow.set(name, [edit]);
      continue;
    }
    editsBelow.delete(name);
    if (edit.queue) byName.set(name, edit.queue);
    else byName.delete(name);
  }
  for (const [name, below] of editsBelow) {
    const { queues: before, ...own } = byName.get(name) ?? {};
    const queues = edited(before, below, depth + 1);
    byName.set(name, Object.keys(queues).length === 0 ? own : { ...own, queues });
  }
  return Object.fromEntries(byName);
}
