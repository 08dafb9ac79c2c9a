// The rejections that both engines have, as errors.
import { show } from "../checks.js";
import { FairlotError } from "../errors.js";
import { MAX_UNITS } from "../resources/amount.js";
import { subtractBundle } from "../resources/bundle.js";
import { type Resources, bundleOf } from "../resources/resources.js";
import { describeBundle } from "../resources/text-form.js";

type CommonRejection =
  | { kind: "UnknownAgent" | "DuplicateId" }
  | { kind: "SumTooLarge"; name: string }
  | { kind: "Insufficient"; wanted: Resources; there: Resources };

export function commonError(rejection: CommonRejection, agentId?: string, source = "the agent"): FairlotError {
  switch (rejection.kind) {
    case "UnknownAgent":
      return new FairlotError("UNKNOWN_AGENT", `there is no agent ${show(agentId)}; add it with addAgent`);
    case "DuplicateId":
      return duplicateId(`agent ${show(agentId)} already exists; use updateAgent to change it`);
    case "SumTooLarge": {
      const message = `this would take the sum of ${rejection.name} past ${MAX_UNITS}, the largest amount; use a larger unit`;
      return new FairlotError("LIMIT_EXCEEDED", message, { path: ["resources"], figures: { limit: MAX_UNITS } });
    }
    case "Insufficient": {
      const [wanted, there] = [bundleOf(rejection.wanted), bundleOf(rejection.there)];
      const lacking = describeBundle(subtractBundle(wanted, there));
      const message = `${describeBundle(wanted)} does not fit: ${source} has ${describeBundle(there)} left, and lacks ${lacking}`;
      return new FairlotError("INSUFFICIENT_RESOURCES", message, { path: ["resources"] });
    }
  }
}

export function duplicateId(message: string, field = "id"): FairlotError {
  return new FairlotError("DUPLICATE_ID", message, { path: [field] });
}
