import { show } from "../engine/checks.js";
import { ALLOCATION, type Cluster } from "./cluster.js";
import { SITE_KEYS, queueKey, weightKey } from "./keys.js";
import type { Properties } from "./properties.js";
import { invalidKey, named } from "./report.js";
import type { Queue } from "./tree.js";
import { badValue, readBoolean, readList, readNumber } from "./values.js";
import { ALLOCATION_UNITS, isAbsolute, parseVector } from "./vectors.js";

type Labels = readonly string[] | "*";

/** What a queue takes from its parent in Hadoop, unless it says otherwise. */
export interface Inherited {
  stopped: boolean;
  preemptable: boolean;
  labels: Labels;
  defaultLabel: string;
  maximumAllocation: ReadonlyMap<string, number>;
  userWeights: ReadonlyMap<string, { key: string; weight: number }>;
}

export const ABOVE_ROOT: Inherited = {
  stopped: false,
  preemptable: true,
  labels: "*",
  defaultLabel: "",
  maximumAllocation: new Map(),
  userWeights: new Map(),
};

function readStopped(properties: Properties, path: string, above: boolean): boolean {
  const key = queueKey(path, "state");
  const text = properties.get(key);
  if (text === undefined) return above;
  const state = text.trim().toUpperCase();
  if (state !== "RUNNING" && state !== "STOPPED") badValue(key, "RUNNING or STOPPED", text);
  if (state === "RUNNING" && above) properties.report.ignored(key, "a queue under a stopped one is stopped too");
  return above || state === "STOPPED";
}

function readLabels(properties: Properties, path: string, above: Labels): Labels {
  const key = queueKey(path, "accessible-node-labels");
  const listed = readList(properties, key);
  if (listed === undefined) return above;
  const labels = listed.includes("*") ? "*" : [...new Set(listed)];
  if (path === "root" && labels !== "*") properties.report.ignored(key, "root may always use every label");
  if (above === "*") return path === "root" ? above : labels;
  const allowed = new Set(above);
  if (labels !== "*" && labels.every((label) => allowed.has(label))) return labels;
  properties.report.adjusted(key, "a queue may use only the labels that its parent may use");
  return labels === "*" ? above : labels.filter((label) => allowed.has(label));
}

function readDefaultLabel(properties: Properties, path: string, labels: Labels, above: string): string {
  const key = queueKey(path, "default-node-label-expression");
  const own = properties.get(key)?.trim();
  if (own?.includes("&&")) badValue(key, "one label", own);
  const label = own ?? above;
  if (label === "" || labels === "*" || labels.includes(label)) return label;
  if (own === undefined) return "";
  return invalidKey(key, `is ${show(own)}; add that label to ${named(queueKey(path, "accessible-node-labels"))}`);
}

function readMaximumAllocation(properties: Properties, path: string, cluster: Cluster): Map<string, number> {
  const vectorKey = queueKey(path, "maximum-allocation");
  const text = properties.get(vectorKey);
  const vector = text === undefined ? new Map<string, number>() : parseVector(vectorKey, text, ALLOCATION_UNITS);
  if (!isAbsolute(vector)) badValue(vectorKey, "amounts like memory-mb=4096,vcores=4", text ?? "");
  const amounts = new Map(vector);
  for (const [name, key, clusterKey] of [
    ["mem", queueKey(path, "maximum-allocation-mb"), SITE_KEYS.maximumMem],
    ["cpus", queueKey(path, "maximum-allocation-vcores"), SITE_KEYS.maximumCpus],
  ] as const) {
    if (text !== undefined) properties.ignore(key, `${named(vectorKey)} replaces it`);
    const amount =
      text === undefined ? readNumber(properties, key, { ...ALLOCATION, min: 0, minusOne: "none" }) : amounts.get(name);
    if (amount === undefined || amount === -1) continue;
    // Without yarn-site.xml the cluster's real maximum is unknown, and the file should still load.
    if (amount > cluster.maximumAllocation[name] && properties.get(clusterKey) !== undefined) {
      const most = `${cluster.maximumAllocation[name]} of ${clusterKey}`;
      invalidKey(text === undefined ? key : vectorKey, `allows ${amount}, more than the ${most}; lower it`);
    }
    amounts.set(name, amount);
  }
  return amounts;
}

export function inherit(properties: Properties, cluster: Cluster, { path, users }: Queue, above: Inherited): Inherited {
  const labels = readLabels(properties, path, above.labels);
  const userWeights = new Map(above.userWeights);
  for (const user of users) {
    const key = weightKey(path, user);
    userWeights.set(user, { key, weight: readNumber(properties, key, { min: 0 }) ?? 1 });
  }
  return {
    stopped: readStopped(properties, path, above.stopped),
    preemptable: !(readBoolean(properties, queueKey(path, "disable_preemption")) ?? !above.preemptable),
    labels,
    defaultLabel: readDefaultLabel(properties, path, labels, above.defaultLabel),
    maximumAllocation: new Map([...above.maximumAllocation, ...readMaximumAllocation(properties, path, cluster)]),
    userWeights,
  };
}
