import { Status } from "../../../src/engine/kernel/protocol";
import { MAX_AMOUNT } from "../../resources/entry";
import { Quantities } from "../../resources/quantities";
import { answer, answerWith } from "../../wire/answers";
import { readQuantities } from "../../wire/codec";
import { input } from "../../wire/words";
import { Quota } from "../quota";
import { Role, roles, rootRole } from "../role";
import { waitingAgents } from "../waiting-agents";

const guarantees = new Quantities();
const limits = new Quantities();
const oldGuarantees = new Quantities();
const oldLimits = new Quantities();

export function setWeight(): void {
  const role = roles.get(input.int());
  role.weight = input.number();
  role.markStale();
  rootRole.refresh();
}

export function setQuota(): void {
  const role = roles.get(input.int());
  guarantees.clear();
  limits.clearLimits();
  readQuantities(guarantees);
  readQuantities(limits);
  const quota = quotaOf(role);
  oldGuarantees.copy(quota.guarantees);
  oldLimits.copy(quota.limits);
  if (isSumExact(role)) {
    apply(role, guarantees, limits);
    if (reportBreach(role)) apply(role, oldGuarantees, oldLimits);
    else answer(Status.Ok);
  }
  dropUnusedQuotas(role);
  rootRole.refresh();
}

function isSumExact(role: Role): bool {
  for (let i = 0; i < guarantees.length; i++) {
    const name = guarantees.nameAt(i);
    let promised = max(guarantees.amountAt(i), role.quota!.promisedBelow.get(name));
    for (let quota = role.quota!; quota.above !== null; quota = quota.above!) {
      const siblings = quota.above!.promisedBelow.get(name) - quota.promised.get(name);
      promised = max(quota.above!.guarantees.get(name), siblings + promised);
    }
    if (promised <= MAX_AMOUNT) continue;
    answerWith(Status.SumTooLarge, name);
    return false;
  }
  return true;
}

function quotaOf(role: Role): Quota {
  let quota = role.quota;
  if (quota !== null) return quota;
  quota = new Quota(quotaOf(role.parentRole!));
  role.quota = quota;
  return quota;
}

function apply(role: Role, guarantees: Quantities, limits: Quantities): void {
  role.quota!.guarantees.copy(guarantees);
  role.quota!.limits.copy(limits);
  for (let each = role; each !== rootRole; each = each.parentRole!) {
    each.quota!.updatePromise();
    each.quota!.update(each.findConsumed());
    each.markStale();
  }
  waitingAgents.wakeAll();
}

function reportBreach(role: Role): bool {
  for (let each = role; each !== rootRole; each = each.parentRole!) if (each.quota!.reportBreach(each.id)) return true;
  return false;
}

function dropUnusedQuotas(role: Role): void {
  for (let each = role; each !== rootRole; each = each.parentRole!) {
    const quota = each.quota!;
    if (quota.isStated || quota.quotasBelow > 0) return;
    quota.above!.quotasBelow--;
    each.quota = null;
  }
}
