import { dropSettledLeaves } from "../ledger/made-leaves";
import { MOST_KEPT, countDebtors, releaseSettledUsers } from "../orders/debtors";
import { queues } from "../state/queue";

let sweepAt = 2 * MOST_KEPT;

/** A dispatcher's tenants can come too fast to leave this to the next minute. */
export function sweepDebtorsIfDue(): void {
  if (countDebtors() + queues.made < sweepAt) return;
  releaseSettledUsers();
  dropSettledLeaves();
  sweepAt = 2 * (countDebtors() + queues.made + MOST_KEPT);
}
