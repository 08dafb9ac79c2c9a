import { show } from "../engine/checks.js";
import type { PreemptionOptions } from "../engine/scheduler/option-types.js";
import { PREEMPTION, PREEMPTION_NAMES, SITE_KEYS } from "./keys.js";
import type { Properties } from "./properties.js";
import { COUNT, type Range, readBoolean, readList, readNumber, tidy } from "./values.js";

const POLICY = "ProportionalCapacityPreemptionPolicy";
const FRACTION: Range = { min: 0, max: 1 };

function whyOff(properties: Properties): string | undefined {
  if (readBoolean(properties, SITE_KEYS.monitor) !== true) {
    const reason = `preemption is off; set ${SITE_KEYS.monitor} to true`;
    properties.ignore(SITE_KEYS.policies, reason);
    return reason;
  }
  const policies = readList(properties, SITE_KEYS.policies) ?? [POLICY];
  const others = policies.filter((policy) => !policy.endsWith(POLICY));
  if (others.length > 0) {
    properties.report.adjusted(SITE_KEYS.policies, `Fairlot has only ${POLICY}, and leaves out ${show(others)}`);
  }
  return others.length < policies.length ? undefined : `preemption is off; add ${POLICY} to ${SITE_KEYS.policies}`;
}

export function readPreemption(properties: Properties): PreemptionOptions | false {
  const reason = whyOff(properties);
  if (reason !== undefined) {
    for (const name of PREEMPTION_NAMES) properties.ignore(PREEMPTION + name, reason);
    return false;
  }
  const read = (name: (typeof PREEMPTION_NAMES)[number], range: Range): number | undefined =>
    readNumber(properties, PREEMPTION + name, range);
  return {
    graceSeconds: (read("max_wait_before_kill", COUNT) ?? 15000) / 1000,
    intervalSeconds: (read("monitoring_interval", COUNT) ?? 3000) / 1000,
    minimumRunSeconds: 0,
    roundPercent: tidy((read("total_preemption_per_round", FRACTION) ?? 0.1) * 100),
    tolerancePercent: tidy((read("max_ignored_over_capacity", { min: 0 }) ?? 0.1) * 100),
    reclaimPercent: tidy((read("natural_termination_factor", FRACTION) ?? 0.2) * 100),
    observeOnly: readBoolean(properties, `${PREEMPTION}observe_only`) ?? false,
  };
}
