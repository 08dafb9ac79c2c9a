import { Lanes } from "../../resources/lanes";
import { Quantities } from "../../resources/quantities";
import { Shape } from "../room/shape";

const MOST_KEPT = 32;

/** The totals that no other agent's covers, by which most asks that fit no agent are known without a look at each. */
export class LargestAgents {
  /** In each lane, the most that any agent has. */
  readonly lanes: Quantities = new Quantities();
  private totals: Array<Quantities> = new Array<Quantities>(0);

  include(total: Lanes): void {
    const totals = this.totals;
    for (let i = 0; i < totals.length; i++) if (totals[i].coversLanes(total)) return;
    let kept = 0;
    for (let i = 0; i < totals.length; i++) if (!total.coversLanes(totals[i])) totals[kept++] = totals[i];
    totals.length = kept;
    // Beyond that many, the last stands for several, which errs towards yes.
    if (kept < MOST_KEPT) totals.push(new Quantities());
    totals[totals.length - 1].raiseLanes(total);
    this.lanes.raiseLanes(total);
  }

  mayFit(shape: Shape): bool {
    for (let i = 0; i < this.totals.length; i++) if (shape.fitsLanes(this.totals[i])) return true;
    return false;
  }
}
