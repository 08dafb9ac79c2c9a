import type { Resources } from "../../index.js";
import { blame, InputError, type Place, quote } from "../input-error.js";

const COUNT = /^(\d+)([kmgtp]?)$/i;
const SUFFIXES = ["", "k", "m", "g", "t", "p"];
/** Such as `(S:0-1)`, which names sockets and may hold commas. */
const REMARK = /\([^()]*\)/g;
const ENTRY = /^[a-z][\w.-]*(?::[\w.+-]+){0,3}$/i;

/** The items of one of Slurm's lists, which has several ways to say that it is empty. */
export function itemsOf(list: string): string[] {
  if (/^(?:\(null\)|n\/a|none)$/i.test(list)) return [];
  return list.split(",").flatMap((item) => item.trim() || []);
}

/** Adds generic resources, each `name[:type][:no_consume][:count]`. Only `gpu` counts as GPUs. */
export function addGres(resources: Resources, text: string, place: Place): { resources: Resources; gpuType: string } {
  const gpuTypes = new Set<string>();
  for (const entry of itemsOf(text).length === 0 ? [] : itemsOf(text.replace(REMARK, ""))) {
    const [name = "", ...fields] = entry.split(":");
    if (fields.includes("no_consume")) continue;
    const [, digits, suffix = ""] = COUNT.exec(fields.at(-1) ?? "") ?? [];
    const [type, surplus] = digits === undefined ? fields : fields.slice(0, -1);
    if (!ENTRY.test(entry) || surplus !== undefined || (digits === undefined && /^-?[\d.]+$/.test(type ?? ""))) {
      throw new InputError(place, `${quote(entry)} is not a GRES such as gpu:4 or gpu:a100:4`);
    }
    const count = Number(digits ?? 1) * 1024 ** SUFFIXES.indexOf(suffix.toLowerCase());
    const isGpu = name.toLowerCase() === "gpu";
    if (isGpu && type !== undefined && count > 0) gpuTypes.add(type);
    try {
      resources = resources.add({ [isGpu ? "gpus" : name]: count });
    } catch (error) {
      throw blame(error, place);
    }
  }
  return { resources, gpuType: [...gpuTypes].join(",") };
}
