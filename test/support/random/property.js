import fc from "fast-check";

const SEED = Number(process.env.FAIRLOT_TEST_SEED ?? 1);
export const RUNS_FACTOR = Number(process.env.FAIRLOT_TEST_RUNS_FACTOR ?? 1);

/**
 * Runs `check` on random values, and throws what it threw for the smallest failing one.
 * FAIRLOT_TEST_SEED picks other values, and FAIRLOT_TEST_RUNS_FACTOR multiplies their number.
 */
export async function checkProperty(runs, arbitrary, check, print = fc.stringify) {
  const property = fc.asyncProperty(arbitrary, async (value) => void (await check(value)));
  const details = await fc.check(property, { seed: SEED, numRuns: Math.ceil(runs * RUNS_FACTOR) });
  if (!details.failed) return;
  const error = details.errorInstance;
  error.message += `\n\nFAIRLOT_TEST_SEED=${SEED}, run ${details.numRuns}:\n${print(details.counterexample[0])}`;
  throw error;
}
