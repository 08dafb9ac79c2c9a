// The resources that a scheduler can keep track of.
import { limitExceeded } from "../checks.js";
import { checkWholeGpus } from "../common/task-resources.js";
import { within } from "../errors.js";
import { GPUS, MAX_GPUS } from "../kernel/constants.js";
import { UNIT } from "../resources/amount.js";
import { type Bundle, quantityIn } from "../resources/bundle.js";
import { invalidResources } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";
import { describeBundle } from "../resources/text-form.js";

function checkKinds(bundle: Bundle): Bundle {
  for (const entry of bundle) {
    const { shared, name, commonIndex } = entry.kind;
    if (shared) invalidResources(`a scheduler cannot share the volume ${describeBundle([entry])}; use an allocator`);
    if (name === "gpus" && commonIndex !== GPUS) {
      invalidResources(`a scheduler needs gpus as a plain number, not ${describeBundle([entry])}`);
    }
  }
  return bundle;
}

export function checkAgentResources(input: unknown): Bundle {
  const total = checkWholeGpus(checkKinds(bundleOf(input)));
  const gpus = quantityIn(total, "gpus") / UNIT;
  if (gpus <= MAX_GPUS) return total;
  return limitExceeded(`an agent can have ${MAX_GPUS} GPUs at most, not ${gpus}`, { count: gpus, limit: MAX_GPUS });
}

/** The field `resources` of an ask or a container, whose rules depend on the `gpuShare` beside it. */
export function checkDemand(resources: unknown, gpuShare = 0, what = "a container"): Bundle {
  try {
    const bundle = resources === undefined && gpuShare > 0 ? [] : checkKinds(bundleOf(resources));
    if (gpuShare === 0) {
      if (bundle.length === 0) invalidResources(`${what} must use some resources`);
      checkWholeGpus(bundle, "; ask for a part of one with gpuShare");
    } else if (quantityIn(bundle, "gpus") > 0) {
      invalidResources(`${what} has either gpus or a gpuShare; leave gpus out`);
    }
    return bundle;
  } catch (error) {
    throw within("resources", error);
  }
}
