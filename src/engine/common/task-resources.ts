import { UNIT } from "../resources/amount.js";
import { type Bundle, quantityIn } from "../resources/bundle.js";
import { invalidResources } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";

/** The tasks of one call mostly have the same resources. */
let lastTaskBundle: Bundle | undefined;

export function checkTaskResources(input: unknown): Bundle {
  const bundle = bundleOf(input);
  if (bundle === lastTaskBundle) return bundle;
  if (bundle.length === 0) invalidResources("a task must use some resources");
  return (lastTaskBundle = checkWholeGpus(bundle));
}

export function checkWholeGpus(bundle: Bundle, mend = ""): Bundle {
  const gpus = quantityIn(bundle, "gpus");
  if (gpus === 0 || gpus % UNIT === 0) return bundle;
  const value = gpus / UNIT;
  return invalidResources(`gpus must be a whole number, not ${value}${mend}`, { figures: { value } });
}
