import { Op } from "../../../src/engine/kernel/protocol";
import { restoreCounter } from "../../wire/counters";
import { activateAgent, addAgent, deactivateAgent, removeAgent, updateAgent } from "./agent-commands";
import { configure } from "./configure";
import {
  activateFramework,
  addFramework,
  deactivateFramework,
  removeFramework,
  setSuppressed,
  updateFramework,
} from "./framework-commands";
import { accept, allocate, decline } from "./offer-commands";
import {
  explainFramework,
  listAgents,
  listFrameworks,
  listOffers,
  listRefusals,
  listRoles,
  listTasks,
  readTotals,
} from "./reports";
import { restoreAnswerable, restoreFrameworkGrants, restoreRoleGrants } from "./restore-commands";
import { setQuota, setWeight } from "./role-commands";
import { adopt, release } from "./task-commands";

export function dispatchToAllocator(op: Op): void {
  // prettier-ignore
  switch (op) {
    case Op.Configure: return configure();
    case Op.AddAgent: return addAgent();
    case Op.UpdateAgent: return updateAgent();
    case Op.RemoveAgent: return removeAgent();
    case Op.DeactivateAgent: return deactivateAgent();
    case Op.ActivateAgent: return activateAgent();
    case Op.AddFramework: return addFramework();
    case Op.UpdateFramework: return updateFramework();
    case Op.RemoveFramework: return removeFramework();
    case Op.DeactivateFramework: return deactivateFramework();
    case Op.ActivateFramework: return activateFramework();
    case Op.Suppress: return setSuppressed(true);
    case Op.Revive: return setSuppressed(false);
    case Op.SetQuota: return setQuota();
    case Op.SetWeight: return setWeight();
    case Op.Allocate: return allocate();
    case Op.Accept: return accept();
    case Op.Decline: return decline();
    case Op.Release: return release();
    case Op.Adopt: return adopt(true);
    case Op.ListAgents: return listAgents();
    case Op.ListFrameworks: return listFrameworks();
    case Op.ListRoles: return listRoles();
    case Op.ListOffers: return listOffers();
    case Op.ListTasks: return listTasks();
    case Op.ListRefusals: return listRefusals();
    case Op.ReadTotals: return readTotals();
    case Op.Explain: return explainFramework();
    case Op.RestoreCounter: return restoreCounter();
    case Op.RestoreTask: return adopt(false);
    case Op.RestoreOffer: return restoreAnswerable(true);
    case Op.RestoreRefusal: return restoreAnswerable(false);
    case Op.RestoreRoleGrants: return restoreRoleGrants();
    case Op.RestoreFrameworkGrants: return restoreFrameworkGrants();
    default: unreachable();
  }
}
