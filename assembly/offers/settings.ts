import { Quantities } from "../resources/quantities";
import { Floor } from "./floor";

class Settings {
  floor: Floor = new Floor(new StaticArray<Quantities>(0));
  filterGpuAgents: bool = true;
  offerTimeoutMs: f64 = Infinity;
}

export const settings = new Settings();
