// A script is a random run with the answer that a scheduler in the calling thread gave to each call.
import { createCheckedScheduler } from "../checked.js";
import { Dice } from "../random/dice.js";
import { checkProperty } from "../random/property.js";
import { Plans, printScript, refusalOf } from "../random/scripts.js";
import { moves, usualWeights } from "./moves.js";
import { randomOptions } from "./options.js";
import { randomWorld } from "./world.js";

const MOVES = 90;

/** A result as plain data, with resources as text. */
export function plain(result) {
  if (typeof result !== "object" || result === null) return result;
  if (Array.isArray(result)) return result.map(plain);
  if (typeof result.toJSON === "function") return result.toString();
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [key, plain(value)]));
}

export function outcomeOf(scheduler, { method, args }) {
  try {
    return { result: plain(scheduler[method](...args)) };
  } catch (error) {
    return refusalOf(error);
  }
}

/** A scheduler whose clock is its `nowMs`. */
export function openClocked(options, nowMs = 0) {
  const clock = { nowMs };
  return { clock, scheduler: createCheckedScheduler({ ...options, clock: () => clock.nowMs, onWarning() {} }) };
}

/** Plays the script, and yields each step twice: before it is made, and after. */
export function* play({ options, steps }) {
  const { clock, scheduler } = openClocked(options);
  for (const [index, step] of steps.entries()) {
    clock.nowMs = step.nowMs;
    yield { scheduler, clock, step, where: `call ${index}`, isMade: false };
    outcomeOf(scheduler, step);
    yield { scheduler, clock, step, where: `call ${index}`, isMade: true };
  }
  scheduler.close();
}

class Run {
  nowMs = 0;
  steps = [];
  agents = new Set();
  applications = new Set();
  /** Those that have not been released yet. */
  preempted = [];
  #scheduler;

  constructor(world, options, fixed) {
    this.world = world;
    this.fixed = fixed;
    this.#scheduler = createCheckedScheduler({ ...options, clock: () => this.nowMs, onWarning() {} });
  }

  /** Returns `{ result }`, or nothing if it was refused. */
  call(method, ...args) {
    const expected = outcomeOf(this.#scheduler, { method, args });
    this.steps.push({ method, args, nowMs: this.nowMs, expected });
    return expected.refused ? undefined : expected;
  }

  containers() {
    return outcomeOf(this.#scheduler, { method: "containers", args: [] }).result ?? [];
  }

  close() {
    this.#scheduler.close();
  }
}

function writeScript({ worldSeed, moveSeeds }, settings) {
  const dice = new Dice(worldSeed);
  const world = { ...randomWorld(dice), ...settings.world };
  const fixed = settings.options?.(dice) ?? {};
  const options = { ...randomOptions(dice, world), ...fixed };
  const weights = Object.entries(usualWeights).map(([name, weight]) => [name, weight * dice.pick([0, 1, 1, 1, 3])]);
  const decideChance = dice.pick([0.3, 0.6, 1]);

  const run = new Run(world, options, fixed);
  for (const [index, seed] of moveSeeds.entries()) {
    // A seed of 0 is no move, so that shrinking can drop one without changing what the others are.
    if (seed === 0) continue;
    const moveDice = new Dice(seed);
    const isOpening = index < world.agentIds.length;
    const name = isOpening
      ? "addAgent"
      : moveDice.weighted({ ...Object.fromEntries(weights), submit: 10, ...settings.weights });
    moves[name](moveDice, run);
    if (!isOpening && moveDice.chance(decideChance)) moves.decide(moveDice, run);
  }
  for (const method of ["agents", "containers", "queueTree", "metrics"]) run.call(method);
  run.close();
  return { options, steps: run.steps };
}

/**
 * Runs `check(script, dice)` on random scripts, and reports the shortest failing one that it can find.
 * `options(dice)` gives options that stay fixed, and `world` and `weights` replace parts of the random ones.
 */
export function forRandomScripts({ runs, moveCount = MOVES, ...settings }, check) {
  return checkProperty(
    runs,
    new Plans(moveCount),
    (plan) => {
      const script = writeScript(plan, settings);
      const failed = script.steps.findIndex((step) => step.expected.refused === "ENGINE_FAILED");
      if (failed >= 0) throw new Error(`the engine failed in call ${failed}`);
      return check(script, new Dice(plan.worldSeed + 1));
    },
    (plan) => printScript(writeScript(plan, settings)),
  );
}
