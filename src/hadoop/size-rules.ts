import type { Cluster } from "./cluster.js";
import { clusterKey, queueKey, sizeKey } from "./keys.js";
import { invalid, invalidKey, named } from "./report.js";
import { type Size, isZero, totalPercent } from "./sizes.js";
import { tidy } from "./values.js";
import { hadoopName } from "./vectors.js";

const TOLERANCE = 0.05;
const LISTED = 20;
const MODE_NAMES = { percent: "a percentage", weight: "a weight", absolute: "absolute", mixed: "mixed" };
const OR_MIX = `or set ${clusterKey("legacy-queue-mode.enabled")} to false`;

/** A parent and its children, under one label. */
export interface Siblings {
  path: string;
  label: string;
  /** Root has none. */
  parent: Size | undefined;
  children: readonly Size[];
  allowsZeroSum: boolean;
}

function describe(size: Size): string {
  return `${named(size.key)} is ${isZero(size) ? "0 or not set" : MODE_NAMES[size.capacity.mode]}`;
}

function list(sizes: readonly Size[], valueOf: (size: Size) => number): string {
  const terms = sizes.slice(0, LISTED).map((size) => `${named(size.key)} = ${valueOf(size)}`);
  return terms.join(", ") + (sizes.length > LISTED ? ` and ${sizes.length - LISTED} more` : "");
}

function amountOf({ capacity }: Size, name: string): number {
  return capacity.mode === "absolute" ? (capacity.value.get(name) ?? 0) : 0;
}

function countedNames({ capacity }: Size, { calculator }: Cluster): string[] {
  if (capacity.mode !== "absolute") return [];
  return [...capacity.value.keys()].filter((name) => calculator === "dominant" || name === "mem");
}

function checkBelowMaximum(size: Size, cluster: Cluster): void {
  if (typeof size.maximum === "number") return;
  for (const name of countedNames(size, cluster)) {
    const [amount, most] = [amountOf(size, name), size.maximum.get(name)];
    if (typeof most !== "number" || amount <= most) continue;
    const key = named(sizeKey(size.path, size.label, "maximum-capacity"));
    invalidKey(size.key, `has ${hadoopName(name)}=${amount}, more than the ${most} of ${key}; lower it`);
  }
}

function checkAbsolute(parent: Size, children: readonly Size[], cluster: Cluster): void {
  const totals = new Map<string, number>();
  for (const child of children) {
    for (const name of countedNames(child, cluster)) totals.set(name, (totals.get(name) ?? 0) + amountOf(child, name));
  }
  for (const [name, total] of totals) {
    if (total <= amountOf(parent, name)) continue;
    invalidKey(
      parent.key,
      `has ${hadoopName(name)}=${amountOf(parent, name)}, less than the ${total} of its ` +
        `sub-queues (${list(children, (child) => amountOf(child, name))}); raise it or lower theirs`,
    );
  }
}

function checkPercentages({ path, label, parent, children, allowsZeroSum }: Siblings): void {
  const total = tidy(totalPercent(children));
  const isEmpty = total <= TOLERANCE;
  const fail = (advice: string): never => {
    const terms = list(children, (child) => totalPercent([child]));
    return invalid(`the capacities under ${named(path)} total ${total} (${terms})${advice}`, {
      path: children.slice(0, 1).map(({ key }) => key),
      figures: { total },
    });
  };
  if (!isEmpty && tidy(Math.abs(total - 100)) > TOLERANCE) fail("; make them total 100");
  if (allowsZeroSum || (parent && parent.capacity.mode !== "percent")) return;
  const orAllow = `or set ${named(queueKey(path, "allow-zero-capacity-sum"))} to true`;
  // Root has no size of its own, so it may leave a label unassigned.
  const hasShare = parent ? totalPercent([parent]) > TOLERANCE : label === "";
  if (isEmpty && hasShare) fail(`; make them total 100, ${orAllow}`);
  if (!isEmpty && parent && isZero(parent)) fail(`, but ${describe(parent)}; raise it, ${orAllow}`);
}

function refuseMix(first: Size, second: Size, advice: string): never {
  return invalid(`${describe(first)}, but ${describe(second)}; ${advice}, ${OR_MIX}`, { path: [second.key] });
}

export function checkSiblings(siblings: Siblings, cluster: Cluster): void {
  const { parent, children, label } = siblings;
  for (const child of children) checkBelowMaximum(child, cluster);
  if (!cluster.isLegacy) return;

  const mixed = children.find((child) => child.capacity.mode === "mixed");
  if (mixed) invalidKey(mixed.key, `has a percentage or a weight in brackets; give amounts only, ${OR_MIX}`);
  const [first, ...others] = children.filter((child) => !isZero(child));
  const mode = first?.capacity.mode ?? "percent";
  const other = others.find((child) => child.capacity.mode !== mode);
  if (first && other) refuseMix(first, other, "give siblings the same form");

  // Children that all leave a label out have no mode under it.
  const child = first ?? (label === "" ? children[0] : undefined);
  if (parent && child && (mode === "absolute") !== (parent.capacity.mode === "absolute")) {
    refuseMix(parent, child, "make both absolute or neither");
  }
  if (mode === "percent") checkPercentages(siblings);
  else if (mode === "absolute" && parent) checkAbsolute(parent, children, cluster);
}
