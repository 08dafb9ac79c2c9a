import { GPUS, LANES } from "../../../src/engine/kernel/constants";
import { Lanes } from "../../resources/lanes";
import { settings } from "../config/settings";
import { Space } from "../room/space";
import { Score } from "./score";

/** On an agent with GPUs, cpus and gpus run out first, so what is left of mem and disk only settles near ties. */
const MINOR_WEIGHT: f64 = 1.0 / 64;

/** What is free, as parts of the largest agent. It ranks agents as what a container would leave of them does. */
export class BestFit extends Score {
  of(space: Space, largest: Lanes): f64 {
    let leftover: f64 = 0;
    for (let name = 0; name < LANES; name++) {
      if (largest.lane(name) === 0 || !settings.needsFree(name)) continue;
      const isMinor = largest.lane(GPUS) > 0 && name > 0 && name < GPUS;
      leftover += (space.free.lane(name) / largest.lane(name)) * (isMinor ? MINOR_WEIGHT : 1);
    }
    return leftover;
  }
}
