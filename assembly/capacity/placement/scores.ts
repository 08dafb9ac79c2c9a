// How `spread` and `best-fit` rank agents: the lowest score is taken, and of equals the first to have joined.
import { GPUS, KindFlag, LANES } from "../../../src/kernel/protocol";
import { Lanes } from "../../resources/lanes";
import { Quantities } from "../../resources/quantities";
import { Space } from "../agents/space";
import { settings } from "../settings";

/** On an agent with GPUs, cpus and gpus run out first, so what is left of mem and disk only settles near ties. */
const MINOR_WEIGHT: f64 = 1.0 / 64;

const used = new Quantities();
const total = new Quantities();

/** The largest part of any of its scalars that is used. */
export function loadOf(space: Space): f64 {
  let load: f64 = 0;
  for (let name = 0; name < LANES; name++) {
    const whole = space.total.lane(name);
    if (whole > 0 && settings.needsFree(name)) load = max(load, space.used.lane(name) / whole);
  }
  if (!space.used.mayHave(KindFlag.Scalar)) return load;
  used.setToBundle(space.used, KindFlag.Scalar);
  total.setToBundle(space.total, KindFlag.Scalar);
  for (let i = LANES; i < total.length; i++) load = max(load, used.get(total.nameAt(i)) / total.amountAt(i));
  return load;
}

/** What is free, as parts of the largest agent. It ranks agents as what a container would leave of them does. */
export function leftoverOf(space: Space, largest: Lanes): f64 {
  let leftover: f64 = 0;
  for (let name = 0; name < LANES; name++) {
    if (largest.lane(name) === 0 || !settings.needsFree(name)) continue;
    const isMinor = largest.lane(GPUS) > 0 && name > 0 && name < GPUS;
    leftover += (space.free.lane(name) / largest.lane(name)) * (isMinor ? MINOR_WEIGHT : 1);
  }
  return leftover;
}
