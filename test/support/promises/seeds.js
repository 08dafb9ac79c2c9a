import { Dice } from "../random/dice.js";

const SEED = Number(process.env.FAIRLOT_TEST_SEED ?? 1);
/** Never fewer runs, since tests count what happens in all of them together. */
const RUNS_FACTOR = Math.max(1, Number(process.env.FAIRLOT_TEST_RUNS_FACTOR ?? 1));

/** Calls `check` with other dice each time. A failure says how to repeat it. */
export function withDice(runs, check) {
  for (let run = 0; run < runs * RUNS_FACTOR; run++) {
    try {
      check(new Dice(SEED * 100_003 + run));
    } catch (error) {
      error.message += `\n\nFAIRLOT_TEST_SEED=${SEED}, run ${run + 1}`;
      throw error;
    }
  }
}

/** For a scenario in which chance only varies the run times. */
export const seededDice = () => new Dice(SEED);
