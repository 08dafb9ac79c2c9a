import { show } from "../../../engine/checks.js";
import { FairlotError } from "../../../engine/errors.js";
import type { Gpu } from "../types.js";
import type { Discovery } from "./discover.js";

/** The GPUs that an agent hands out. Engines count them from 0, in this order. */
export class GpuInventory {
  /** For CUDA_VISIBLE_DEVICES: UUIDs, or numbers if `gpus` is stated and none was found. */
  readonly ids: string[];
  readonly offered: Gpu[];
  readonly #discovery: Discovery;

  constructor(discovery: Discovery, stated: number | undefined, chosen: readonly (number | string)[] | undefined) {
    const usable = chosen?.map((each) => pick(discovery.gpus, each)) ?? discovery.gpus.filter(({ mig }) => !mig);
    if (new Set(usable).size < usable.length) throw new FairlotError("INVALID_ARGUMENT", "gpuDevices has a GPU twice");
    if (stated !== undefined && stated > usable.length && discovery.gpus.length > 0) {
      const message = `resources has gpus:${stated}, but only ${usable.length} can be offered here`;
      throw new FairlotError("INVALID_RESOURCES", message);
    }
    this.#discovery = discovery;
    this.offered = usable.slice(0, stated);
    this.ids = Array.from({ length: stated ?? usable.length }, (_, index) => usable[index]?.uuid ?? String(index));
  }

  /** Whether any task could be denied a device. */
  get hasDevices(): boolean {
    return this.minorsDeniedTo([]).length > 0;
  }

  minorsDeniedTo(granted: readonly string[]): number[] {
    const { gpus, deviceMinors } = this.#discovery;
    const own = granted.map((id) => gpus.find(({ uuid }) => uuid === id)?.minor);
    // A device that no GPU claims may be that of a granted one whose minor is unknown.
    const all = [...gpus.flatMap(({ minor }) => minor ?? []), ...(own.includes(undefined) ? [] : deviceMinors)];
    return [...new Set(all)].filter((minor) => !own.includes(minor));
  }
}

function pick(gpus: readonly Gpu[], wanted: number | string): Gpu {
  const gpu = gpus.find(({ index, uuid }) => index === wanted || uuid === wanted);
  if (gpu && !gpu.mig) return gpu;
  const problem = gpu ? "is split by MIG" : `is not among the ${gpus.length} that were found`;
  throw new FairlotError("INVALID_ARGUMENT", `the GPU ${show(wanted)} of gpuDevices ${problem}`);
}
