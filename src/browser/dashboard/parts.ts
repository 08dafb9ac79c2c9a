// Small pieces that several sections show.
import { element } from "../common/elements.js";
import { stateName } from "../../wording/jobs.js";
import { formatAmount, printable } from "../../wording/text.js";
import type { Amounts } from "./data.js";
import { keyed, patch } from "./patch.js";

export type Content = Node | string;

export const MAIN_RESOURCES = ["cpus", "mem", "gpus"];
const LABELS = new Map([
  ["cpus", "CPUs"],
  ["mem", "Memory"],
  ["gpus", "GPUs"],
]);

export function resourceLabel(name: string): string {
  return LABELS.get(name) ?? printable(name);
}

/** Users name resources, so `constructor` may be one. */
export function amountOf(amounts: Amounts, name: string): number {
  return (Object.hasOwn(amounts, name) ? amounts[name] : undefined) ?? 0;
}

export function badge(state: string): HTMLElement {
  return element("span", `badge ${stateName(state)}`, stateName(state));
}

export function jobBadge(job: { state: string; held: boolean }): HTMLElement {
  return badge(job.held && job.state === "JOB_PENDING" ? "held" : job.state);
}

export function jobLink(id: string, ...content: Content[]): HTMLElement {
  const link = element("a", "", ...(content.length > 0 ? content : [printable(id)]));
  link.href = `#${String(new URLSearchParams({ job: id }))}`;
  return link;
}

/** The part of a meter's track from one amount to another. */
export function barSegment(kind: string, from: number, to: number, whole: number): HTMLElement {
  const percent = (amount: number): number => (whole > 0 ? Math.min(100, (100 * amount) / whole) : 0);
  const made = keyed(kind, element("i", kind));
  made.style.left = `${percent(from)}%`;
  made.style.width = `${Math.max(0, percent(to) - percent(from))}%`;
  return made;
}

export function meter(used: number, total: number): HTMLElement {
  return element("div", "meter", barSegment("used", 0, used, total));
}

export function useOf(name: string, used: number, total: number): HTMLElement[] {
  return [element("b", "", formatAmount(name, used)), element("span", "note", ` of ${formatAmount(name, total)}`)];
}

export function row(key: string | number, ...cells: HTMLElement[]): HTMLElement {
  return keyed(key, element("tr", "", ...cells));
}

export function cell(className: string, ...content: Content[]): HTMLElement {
  return element("td", className, ...content);
}

export function table(name: string, titles: readonly string[], rows: readonly HTMLElement[]): HTMLElement {
  const head = element("thead", "", element("tr", "", ...titles.map((title) => element("th", "", title))));
  const made = element("table", name.toLowerCase(), head, element("tbody", "", ...rows));
  made.ariaLabel = name;
  return element("div", "card table", made);
}

export function emptyCard(...content: Content[]): HTMLElement {
  return element("div", "card empty", element("p", "", ...content));
}

export function titleBar(title: string, ...controls: Content[]): HTMLElement {
  return element("header", "toolbar", element("h2", "", title), ...controls);
}

export function searchBox(label: string, onInput?: () => void): HTMLInputElement {
  const box = Object.assign(element("input", ""), { type: "search", placeholder: label, ariaLabel: label });
  if (onInput) box.addEventListener("input", onInput);
  return box;
}

export function menu(label: string, onChange: () => void): HTMLSelectElement {
  const made = Object.assign(element("select", ""), { ariaLabel: label });
  made.addEventListener("change", onChange);
  return made;
}

/** The chosen one stays on offer, since the page still shows its effect. */
export function offer(select: HTMLSelectElement, labels: Iterable<readonly [value: string, label: string]>): void {
  const all = new Map(labels);
  const chosen = select.selectedOptions[0];
  if (chosen && !all.has(chosen.value)) all.set(chosen.value, chosen.text);
  patch(
    select,
    [...all].map(([value, label]) => keyed(value, new Option(printable(label), value))),
  );
  if (chosen) select.value = chosen.value;
}
