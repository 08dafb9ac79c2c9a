// The end of a hold that has waited too long.
import { settings } from "../config/settings";
import { presumeEndless } from "../ledger/ledger";
import { dropHold, holdLedBy } from "../ledger/plans";
import { review, withdraw } from "../ledger/waiting";
import { applications } from "../state/application";
import { Hold } from "../state/plan";

/** Patience must be something, or doubling it would lead nowhere. */
const LEAST_PATIENCE_MS: f64 = 1000;

export function liftsAt(hold: Hold): f64 {
  const lead = hold.unit.lead;
  const patience = max(max(LEAST_PATIENCE_MS, settings.holdLimitMs), 2 * hold.partition.runTimes.median);
  return lead.heldSince + NativeMath.scalbn(patience, lead.liftings);
}

/** What has outlasted the hold would outlast any that is no more patient, so no such ask waits for it. */
export function lift(hold: Hold): void {
  const partition = hold.partition;
  const heldSince = hold.unit.lead.heldSince;
  const liftings = hold.unit.lead.liftings;
  dropHold(hold);
  partition.endlessBefore = max(partition.endlessBefore, heldSince);
  const all = applications.values();
  for (let i = 0; i < all.length; i++) {
    for (let j = 0; j < all[i].asks.length; j++) {
      const ask = all[i].asks.at(j);
      if (ask.count === 0 || ask.partition !== partition || ask.liftings > liftings || holdLedBy(ask) !== null)
        continue;
      withdraw(ask);
      ask.liftings = liftings + 1;
      ask.heldSince = Infinity;
      presumeEndless(ask, max(ask.endlessBefore, heldSince));
      review(ask);
    }
  }
}
