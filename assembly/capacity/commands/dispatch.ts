import { Op } from "../../../src/engine/kernel/protocol";
import { QueueOp } from "../../../src/engine/kernel/queue-protocol";
import { restoreCounter, writeCounters } from "../../wire/counters";
import { addAgent, removeAgent, setActive, updateAgent } from "./agent-commands";
import { ask, finish, submit } from "./application-commands";
import { configure } from "./configure";
import { adopt, release, restoreContainer } from "./container-commands";
import { heartbeat, schedule } from "./decisions";
import { dumpPartitions, restoreClaim, restoreHold, restoreUsage } from "./plan-commands";
import { explainApplication, listAgents, listContainers, readApplication, readQueues, readTotals } from "./reports";
import {
  dumpApplications,
  dumpContainers,
  dumpHistory,
  restoreApplication,
  restoreAsk,
  restoreDriver,
  restoreHistory,
} from "./snapshot-commands";

export function dispatchToScheduler(op: Op): void {
  if (op >= Op.FirstQueueOp) return dispatchQueueOp(op - Op.FirstQueueOp);
  // prettier-ignore
  switch (op) {
    case Op.AddAgent: return addAgent();
    case Op.UpdateAgent: return updateAgent();
    case Op.RemoveAgent: return removeAgent();
    case Op.DeactivateAgent: return setActive(false);
    case Op.ActivateAgent: return setActive(true);
    case Op.ListAgents: return listAgents();
    case Op.RestoreCounter: return restoreCounter();
    default: unreachable();
  }
}

function dispatchQueueOp(op: QueueOp): void {
  // prettier-ignore
  switch (op) {
    case QueueOp.Configure: return configure();
    case QueueOp.Submit: return submit();
    case QueueOp.Ask: return ask();
    case QueueOp.Finish: return finish();
    case QueueOp.Release: return release();
    case QueueOp.Adopt: return adopt();
    case QueueOp.Schedule: return schedule();
    case QueueOp.Heartbeat: return heartbeat();
    case QueueOp.ReadApplication: return readApplication();
    case QueueOp.ListContainers: return listContainers();
    case QueueOp.ReadQueues: return readQueues();
    case QueueOp.ReadCounters: return writeCounters();
    case QueueOp.ReadTotals: return readTotals();
    case QueueOp.Explain: return explainApplication();
    case QueueOp.DumpApplications: return dumpApplications();
    case QueueOp.DumpContainers: return dumpContainers();
    case QueueOp.DumpHistory: return dumpHistory();
    case QueueOp.RestoreDriver: return restoreDriver();
    case QueueOp.RestoreApplication: return restoreApplication();
    case QueueOp.RestoreAsk: return restoreAsk();
    case QueueOp.RestoreContainer: return restoreContainer();
    case QueueOp.RestoreHistory: return restoreHistory();
    case QueueOp.DumpPartitions: return dumpPartitions();
    case QueueOp.RestoreUsage: return restoreUsage();
    case QueueOp.RestoreHold: return restoreHold();
    case QueueOp.RestoreClaim: return restoreClaim();
    default: unreachable();
  }
}
