import { KindFlag, LANES } from "../../../src/engine/kernel/constants";
import { Lanes } from "../../resources/lanes";
import { Quantities } from "../../resources/quantities";
import { settings } from "../config/settings";
import { Space } from "../room/space";
import { Score } from "./score";

const used = new Quantities();
const total = new Quantities();

/** The largest part of any of the agent's scalars that is used. */
export class Spread extends Score {
  of(space: Space, _largest: Lanes): f64 {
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
}
