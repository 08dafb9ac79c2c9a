import { Floor } from "./floor";

class Settings {
  floor: Floor = new Floor([]);
  filterGpuAgents: bool = true;
  offerTimeoutMs: f64 = Infinity;
}

export const settings = new Settings();
