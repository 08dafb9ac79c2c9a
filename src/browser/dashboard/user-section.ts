import { element } from "../common/elements.js";
import { flattenQueues } from "../../wording/jobs.js";
import { printable } from "../../wording/text.js";
import { api } from "./api.js";
import type { Answers, QueueData } from "./data.js";
import { Pager } from "./pager.js";
import { amountOf, cell, emptyCard, meter, resourceLabel, row, table, titleBar, useOf } from "./parts.js";
import { patch } from "./patch.js";
import { Poller, type Report } from "./poller.js";
import { resourcesOf } from "./queue-section.js";

const PAGE_SIZE = 8;
/** Hours grow slowly, and summing them passes over all running tasks. */
const HOURS_INTERVAL_MS = 30_000;

interface Hours {
  cpu: number;
  gpu: number;
}

/** What each user holds of one partition, over all its queues, and has held this month. The largest share comes first. */
export class UserSection {
  readonly poller: Poller;
  readonly #content = element("div", "");
  readonly #scope = element("span", "note");
  readonly #pager = new Pager("users", PAGE_SIZE, () => this.#draw());
  #tree: QueueData | undefined;
  #hours = new Map<string, Hours>();
  readonly root = element("section", "", titleBar("Use by user", this.#scope), this.#content, this.#pager.root);

  constructor(report: Report, onChoose: (user: string) => void) {
    const load = async (signal: AbortSignal): Promise<void> => {
      this.#hours = hoursByUser(await api.usage(signal));
      this.#draw();
    };
    this.poller = new Poller(load, report, { intervalMs: HOURS_INTERVAL_MS });
    this.#content.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLButtonElement) onChoose(target.value);
    });
  }

  show(tree: QueueData, partition: string): void {
    this.#tree = tree;
    patch(this.#scope, [partition && `Partition ${printable(partition)}`]);
    this.#draw();
  }

  #draw(): void {
    const tree = this.#tree;
    if (!tree) return;
    const names = resourcesOf(tree);
    const totals = names.map((name) => amountOf(tree.maximum, name));
    const holdings = heldByUser(tree, names);
    const users = [...new Set([...holdings.keys(), ...this.#hours.keys()])]
      .map((user) => {
        const held = holdings.get(user) ?? [];
        const share = Math.max(0, ...held.map((amount, at) => amount / Math.max(totals[at] ?? 0, amount, 1e-3)));
        return { user, held, share, hours: this.#hours.get(user) ?? { cpu: 0, gpu: 0 } };
      })
      .filter(({ user, share }) => share > 0 || this.#hours.has(user))
      .sort((a, b) => b.share - a.share || b.hours.gpu - a.hours.gpu || b.hours.cpu - a.hours.cpu);
    const rows = this.#pager.pageOf(users).map(({ user, held, hours }) => {
      const chooser = Object.assign(element("button", "", printable(user)), { value: user });
      const uses = names.map((name, at) => useCell(name, held[at] ?? 0, totals[at] ?? 0));
      return row(user, cell("", chooser), ...uses, hoursCell(hours));
    });
    const titles = ["User", ...names.map(resourceLabel), "This month, on all agents"];
    patch(this.#content, [rows.length > 0 ? table("Users", titles, rows) : emptyCard("Nothing has run this month.")]);
  }
}

function heldByUser(tree: QueueData, names: readonly string[]): Map<string, number[]> {
  const sums = new Map<string, number[]>();
  const leaves = flattenQueues(tree).filter(({ queue }) => queue.children.length === 0);
  for (const { user, used } of leaves.flatMap(({ queue }) => queue.users)) {
    const sum = names.map((name, at) => (sums.get(user)?.[at] ?? 0) + amountOf(used, name));
    sums.set(user, sum);
  }
  return sums;
}

function useCell(name: string, used: number, total: number): HTMLElement {
  const made = cell("use", element("p", "", ...useOf(name, used, total)), meter(used, total));
  made.dataset.label = resourceLabel(name);
  return made;
}

function hoursByUser({ usage }: Answers["usage"]): Map<string, Hours> {
  const sums = new Map<string, Hours>();
  for (const { user, cpuHours, gpuHours } of usage) {
    const { cpu = 0, gpu = 0 } = sums.get(user) ?? {};
    sums.set(user, { cpu: cpu + cpuHours, gpu: gpu + gpuHours });
  }
  return sums;
}

function hoursCell({ cpu, gpu }: Hours): HTMLElement {
  const text = (hours: number): string => hours.toLocaleString("en", { maximumFractionDigits: hours < 10 ? 2 : 0 });
  const made = cell("use", `${gpu > 0 ? `${text(gpu)} GPU-hours, ` : ""}${text(cpu)} CPU-hours`);
  made.dataset.label = "Month";
  return made;
}
