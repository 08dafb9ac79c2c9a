// Jobs come from many users to one thread, so they may ask less of the scheduler than a program that embeds it.
import { limitExceeded, show } from "../../engine/checks.js";
import { checkVettedConstraints } from "../../engine/common/constraints.js";
import type { Constraints } from "../../engine/common/types.js";
import { bundleOf, resourcesOf } from "../../engine/resources/resources.js";
import { patternCost } from "./pattern-cost.js";

const MOST_PATTERN_STEPS = 5000;
const MOST_RESOURCES = 32;

export function checkJobConstraints(groups: unknown): Constraints {
  let steps = 0;
  checkVettedConstraints(groups, (pattern) => {
    steps += patternCost(pattern);
    if (steps <= MOST_PATTERN_STEPS) return;
    const problem = `with ${show(pattern)}, a job's patterns take more than ${MOST_PATTERN_STEPS} steps to compile`;
    limitExceeded(`${problem}; use fewer repeats, Unicode classes and ranges under (?i)`, {
      limit: MOST_PATTERN_STEPS,
    });
  });
  return groups as Constraints;
}

/** As text. */
export function checkJobResources(input: unknown): string {
  const bundle = bundleOf(input);
  const count = bundle.length;
  if (count <= MOST_RESOURCES) return String(resourcesOf(bundle));
  const message = `a task may ask for ${MOST_RESOURCES} different resources, not ${count}`;
  return limitExceeded(message, { count, limit: MOST_RESOURCES });
}
