// Which resources an agent lacks for an ask.
import { GPUS, LANES } from "../../../src/engine/kernel/constants";
import { Wait } from "../../generated/scheduler";
import { MutableBundle } from "../../resources/mutable-bundle";
import { Quantities } from "../../resources/quantities";
import { settings } from "../config/settings";
import { Space } from "../room/space";
import { Ask } from "../state/ask";
import { noteForOne } from "./findings";

const wanted = new Quantities();
const lacked = new Quantities();
const lacking = new MutableBundle();

/** GPUs are named first, since they are mostly the scarcest. */
export function noteShortage(wait: Wait, ask: Ask, space: Space): void {
  const bundle = ask.shape.bundle;
  const gpus = min(space.free.lane(GPUS), space.gpuRoom);
  if (gpus < ask.shape.gpus) return noteLack(wait, ask, GPUS, gpus, ask.shape.gpus);
  for (let name = 0; name < GPUS; name++) {
    const free = space.free.lane(name);
    if (free < bundle.lane(name) && settings.needsFree(name)) return noteLack(wait, ask, name, free, bundle.lane(name));
  }
  // The other names have no order that lasts, so each is noted. Of ports, only those that it wants count as there.
  lacking.copy(bundle);
  lacking.subtract(space.free);
  for (let name = 0; name < LANES; name++) lacking.setLane(name, 0);
  lacked.setToBundle(lacking);
  wanted.setToBundle(bundle);
  for (let i = 0; i < lacked.length; i++) {
    const name = lacked.nameAt(i);
    if (lacked.amountAt(i) > 0) noteLack(wait, ask, name, wanted.get(name) - lacked.amountAt(i), wanted.get(name));
  }
}

function noteLack(wait: Wait, ask: Ask, name: i32, there: f64, needed: f64): void {
  const finding = noteForOne(wait, ask, name);
  finding.bound = max(finding.bound, there);
  finding.wanted = needed;
}
