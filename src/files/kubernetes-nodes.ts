import { z } from "zod";
import { Resources } from "../engine/resources/resources.js";
import { messageOf } from "../system/failures.js";
import type { AgentGroup } from "./agent-group.js";
import { NOT_TEXT, NOT_TEXT_PROBLEM } from "./decode.js";
import { blame, InputError, type Place, quote } from "./input-error.js";
import { tooLarge } from "./text.js";

/** It is parsed whole. */
const MAX_MIB = 128;
const QUANTITY = /^\+?((?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/;
/** Unlike in other files, `M` and `G` are powers of ten, and `m` is a thousandth. */
const SUFFIXES = new Map([
  ...["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].map((suffix, index) => [suffix, 1000 ** (index - 3)] as const),
  ...["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((suffix, index) => [suffix, 1024 ** (index + 1)] as const),
]);
const NAMES = new Map([
  ["cpu", "cpus"],
  ["memory", "mem"],
  ["ephemeral-storage", "disk"],
]);
const IN_BYTES = /^(?:memory$|ephemeral-storage$|hugepages-)/;
/** Limits on counts of objects, which no task asks for. */
const UNUSED = /^(?:pods$|attachable-volumes-)/;

const quantities = z.record(z.string(), z.union([z.string(), z.number()])).optional();
const LIST = z.object({ items: z.array(z.unknown()) });
const NODE = z.object({
  kind: z.literal("Node").optional(),
  metadata: z.object({ name: z.string().min(1), labels: z.record(z.string(), z.string()).nullish() }),
  spec: z.object({ unschedulable: z.boolean().optional() }).optional(),
  status: z.object({ allocatable: quantities, capacity: quantities }),
});

export function isJson(start: string): boolean {
  return /^\s*(?:\[\s*)?\{\s*["}]/.test(start);
}

/** The output of `kubectl get nodes -o json`: a list, or one node. */
export async function* readKubernetesNodes(file: string, pieces: AsyncIterable<string>): AsyncGenerator<AgentGroup> {
  const json = await readJson(file, pieces);
  const items = Array.isArray(json) ? (json as unknown[]) : LIST.safeParse(json).data?.items;
  if (items === undefined) yield readNode(json, { file, path: [] });
  const path = Array.isArray(json) ? [] : ["items"];
  for (const [index, item] of items?.entries() ?? []) yield readNode(item, { file, path: [...path, index] });
}

async function readJson(file: string, pieces: AsyncIterable<string>): Promise<unknown> {
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length > MAX_MIB * 2 ** 20) throw tooLarge(file, MAX_MIB);
  }
  if (text.includes(NOT_TEXT)) throw new InputError({ file }, NOT_TEXT_PROBLEM);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError({ file }, `it is not valid JSON: ${messageOf(error)}`);
  }
}

function readNode(item: unknown, place: Place): AgentGroup {
  const at = (...steps: string[]): Place => ({ ...place, path: [...(place.path ?? []), ...steps] });
  const node = NODE.safeParse(item);
  if (!node.success) {
    const steps = node.error.issues[0]?.path.map(String) ?? [];
    throw new InputError(at(...steps), "expected a node, as kubectl get nodes -o json writes it");
  }
  const { metadata, spec, status } = node.data;
  // Kubernetes too falls back on the capacity.
  const field = status.allocatable ? "allocatable" : "capacity";
  let resources = Resources.parse("");
  for (const [key, quantity] of Object.entries(status[field] ?? {})) {
    if (UNUSED.test(key)) continue;
    const where = at("status", field, key);
    const amount = readQuantity(String(quantity), where) / (IN_BYTES.test(key) ? 2 ** 20 : 1);
    try {
      resources = resources.add({ [NAMES.get(key) ?? (key.endsWith("/gpu") ? "gpus" : key)]: amount });
    } catch (error) {
      throw blame(error, where);
    }
  }
  if (resources.isEmpty) throw new InputError(at("status"), "the machine has no resources");
  const attributes = { ...metadata.labels, ...(spec?.unschedulable ? { unschedulable: "true" } : {}) };
  return { id: metadata.name, count: undefined, resources, attributes, placeOf: () => place };
}

function readQuantity(text: string, place: Place): number {
  const [, amount, suffix = ""] = QUANTITY.exec(text) ?? [];
  const scale = SUFFIXES.get(suffix);
  if (amount === undefined || scale === undefined) {
    throw new InputError(place, `${quote(text)} is not a quantity such as 500m or 64Gi`);
  }
  return Number(amount) * scale;
}
