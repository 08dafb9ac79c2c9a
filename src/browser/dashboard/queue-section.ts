import { element } from "../common/elements.js";
import { flattenQueues, queueName } from "../../wording/jobs.js";
import { formatAmount, printable } from "../../wording/text.js";
import { api } from "./api.js";
import type { AgentData, QueueData } from "./data.js";
import { kept } from "./filters.js";
import { Pager } from "./pager.js";
import { MAIN_RESOURCES, amountOf, cell, menu, offer, resourceLabel, row } from "./parts.js";
import { emptyCard, searchBox, barSegment, table, titleBar } from "./parts.js";
import { patch } from "./patch.js";
import { Poller, type Report } from "./poller.js";

const PAGE_SIZE = 12;
const LEGEND = { used: "Within guarantee", borrowed: "Above it", guarantee: "Guarantee", barred: "Beyond maximum" };

/** The tree of one partition, with each queue's use against its guarantee and its maximum. */
export class QueueSection {
  readonly poller: Poller;
  readonly #content = element("div", "");
  readonly #pager = new Pager("queues", PAGE_SIZE, () => this.#draw());
  readonly #search = kept(
    "queues",
    searchBox("Find a queue", () => this.#pager.rewind()),
  );
  readonly #partition = kept(
    "partition",
    menu("Partition", () => this.poller.refresh()),
  );
  #tree: QueueData | undefined;
  readonly root = element(
    "section",
    "",
    titleBar("Queues", legend(), this.#partition, this.#search),
    this.#content,
    this.#pager.root,
  );

  constructor(report: Report, onTree: (tree: QueueData, partition: string) => void) {
    this.#search.hidden = this.#partition.hidden = true;
    this.poller = new Poller(async (signal) => {
      onTree((this.#tree = await api.queues(this.#partition.value, signal)), this.#partition.value);
      this.#draw();
    }, report);
  }

  offerPartitions(agents: readonly AgentData[]): void {
    const names = [...new Set(["", ...agents.map(({ partition }) => partition)])].sort();
    offer(
      this.#partition,
      names.map((name) => [name, name ? `Partition ${name}` : "Unlabelled agents"]),
    );
    this.#partition.hidden = this.#partition.length < 2;
  }

  #draw(): void {
    const tree = this.#tree;
    if (!tree) return;
    const all = flattenQueues(tree);
    const sought = this.#search.value.trim().toLowerCase();
    this.#search.hidden = all.length <= PAGE_SIZE && sought === "";
    const page = this.#pager.pageOf(all.filter(({ queue }) => queue.path.toLowerCase().includes(sought)));
    const names = resourcesOf(tree);
    const rows = page.map(({ queue, depth }) => {
      const { path } = queue;
      // The indent tells the rest of the path, if the parents are shown.
      const name = cell("name", printable(all.length > PAGE_SIZE ? queueName(path) : path.replace(/^.*\./, "")));
      name.style.setProperty("--depth", String(depth));
      return row(queue.path, name, ...names.map((each) => useCell(queue, each, amountOf(tree.maximum, each))));
    });
    const titles = ["Queue", ...names.map(resourceLabel)];
    patch(this.#content, [rows.length > 0 ? table("Queues", titles, rows) : emptyCard("No queue has such a name.")]);
  }
}

/** The usual ones that the agents have, and whatever else jobs hold or wait for. */
export function resourcesOf({ maximum, used, pending }: QueueData): string[] {
  const usual = MAIN_RESOURCES.filter((name) => name === "cpus" || amountOf(maximum, name) > 0);
  return [...new Set([...usual, ...Object.keys({ ...used, ...pending }).sort()])];
}

/** All meters of a column have the partition's total as their scale. */
function useCell(queue: QueueData, name: string, total: number): HTMLElement {
  const of = (part: "used" | "pending" | "guarantee" | "maximum"): number => amountOf(queue[part], name);
  const [used, pending, guarantee, maximum] = [of("used"), of("pending"), of("guarantee"), of("maximum")];
  const text = (amount: number): string => formatAmount(name, Number(amount.toFixed(2)));
  const use = element("p", "", element("b", "", text(used)));
  if (pending > 0) use.append(element("span", "waiting", ` +${text(pending)} waiting`));
  const bounds = element("p", "note", `${text(guarantee)} guaranteed, ${text(maximum)} at most`);
  const track = element(
    "div",
    "meter",
    barSegment("barred", maximum, total, total),
    barSegment("used", 0, Math.min(used, guarantee), total),
    barSegment("borrowed", guarantee, used, total),
    barSegment("guarantee", guarantee, guarantee, total),
  );
  const made = cell("use", use, track, bounds);
  made.dataset.label = resourceLabel(name);
  return made;
}

function legend(): HTMLElement {
  const entries = Object.entries(LEGEND).map(([kind, label]) => element("span", "", element("i", kind), label));
  return element("div", "legend note", ...entries);
}
