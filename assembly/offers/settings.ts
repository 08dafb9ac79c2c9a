import { MinAllocatable } from "./min-allocatable";

class Settings {
  minAllocatable: MinAllocatable = new MinAllocatable([]);
  filterGpuAgents: bool = true;
  offerTimeoutMs: f64 = Infinity;
}

export const settings = new Settings();
