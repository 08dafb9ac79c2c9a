import { Op } from "../src/kernel/protocol";
import { defineAttributes, defineConstraints } from "./agents/attributes";
import { activateAgent, addAgent, deactivateAgent, removeAgent, updateAgent } from "./offers/commands/agent-commands";
import { configure } from "./offers/commands/configure";
import {
  activateFramework,
  addFramework,
  deactivateFramework,
  removeFramework,
  setSuppressed,
  updateFramework,
} from "./offers/commands/framework-commands";
import { accept, allocate, decline } from "./offers/commands/offer-commands";
import {
  explainFramework,
  listAgents,
  listFrameworks,
  listOffers,
  listRefusals,
  listRoles,
  listTasks,
  readTotals,
} from "./offers/commands/reports";
import {
  restoreAnswerable,
  restoreCounter,
  restoreFrameworkGrants,
  restoreRoleGrants,
} from "./offers/commands/restore-commands";
import { setQuota, setWeight } from "./offers/commands/role-commands";
import { forget, listSymbols } from "./offers/commands/symbol-commands";
import { adopt, release } from "./offers/commands/task-commands";
import { defineRole } from "./offers/role";
import { runCombine, runContains, runShrink } from "./resources/operations";
import { defineKind } from "./wire/codec";

export function dispatch(op: Op): void {
  // prettier-ignore
  switch (op) {
    case Op.DefineKind: return defineKind();
    case Op.DefineRole: return defineRole();
    case Op.DefineAttributes: return defineAttributes();
    case Op.DefineConstraints: return defineConstraints();
    case Op.Forget: return forget();
    case Op.ListSymbols: return listSymbols();
    case Op.Combine: return runCombine();
    case Op.Contains: return runContains();
    case Op.Shrink: return runShrink();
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
