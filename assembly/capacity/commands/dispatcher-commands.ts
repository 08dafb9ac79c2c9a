import { ReportChangesCommand } from "../../generated/scheduler";
import { giveUp } from "../ledger/ledger";
import { recount } from "../ledger/lifecycle";
import { dropOutranked, noteTimeHeld } from "../ledger/plans";
import { beginCharging, chargeHolders } from "../orders/turns";
import { placement } from "../placement/agent-index";
import { advanceTo } from "../schedule/clock";
import { sweepDebtorsIfDue } from "../schedule/sweeping";
import { applications } from "../state/application";
import { containers } from "../state/container-table";
import { policy } from "../state/policy";

/** Containers that have gone with their agent are passed over. */
export function reportChanges(command: ReportChangesCommand): void {
  advanceTo(command.now);
  policy.countsTurns = true;
  beginCharging();
  for (let i = 0; command.rounds > 0 && i < command.containerIds.length; i++) {
    const container = containers.find(command.containerIds[i]);
    if (container !== null) chargeHolders(container, command.rounds);
  }
  for (let i = 0; i < command.released; i++) {
    const container = containers.find(command.containerIds[i]);
    if (container !== null) giveUp(container);
  }
  for (let i = 0; i < command.flows; i++) {
    const flow = command.next();
    const application = applications.find(flow.applicationId)!;
    const ask = application.asks.at(0);
    const count = flow.waiting;
    noteTimeHeld(application);
    if (count > ask.count) placement.noteAsked(ask.shape, count - ask.count);
    recount(ask, count);
    dropOutranked(application);
  }
  sweepDebtorsIfDue();
}
