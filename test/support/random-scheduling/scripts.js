// A script is a random run with the reference model's answer to each call, ready to be played on any scheduler.
import { inspect } from "node:util";
import { Resources } from "fairlot";
import { ReferenceScheduler } from "../../reference/scheduler/scheduler.js";
import { Dice } from "../random/dice.js";
import { checkProperty } from "../random/property.js";
import { Plans, outcomesAs } from "../random/scripts.js";
import { moves, steadyWeights, usualWeights } from "./moves.js";
import { randomOptions, randomOutline, randomWorld } from "./world.js";

/** With resources as the model has them. */
function plain(result) {
  if (typeof result !== "object" || result === null) return result;
  if (Array.isArray(result)) return result.map(plain);
  if (result instanceof Resources) return result.quantities();
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [key, plain(value)]));
}

export const outcomeOf = outcomesAs(plain);

class Run {
  nowMs = 0;
  steps = [];
  agents = new Set();
  applications = new Set();

  constructor(world, outline, options) {
    this.world = world;
    this.outline = outline;
    this.model = new ReferenceScheduler({ ...options, clock: () => this.nowMs });
  }

  /** Whether the model took the call. */
  call(method, ...args) {
    const expected = outcomeOf(this.model, { method, args });
    this.steps.push({ method, args, nowMs: this.nowMs, expected });
    return !expected.refused;
  }
}

export function writeScript({ worldSeed, moveSeeds }, settings) {
  const dice = new Dice(worldSeed);
  const world = randomWorld(dice, settings);
  const outline = randomOutline(dice);
  const options = randomOptions(dice, world, outline);
  const varied = Object.entries(usualWeights).map(([name, weight]) => [name, weight * dice.pick([0, 1, 1, 1, 3])]);
  // Where little ends by itself, the cluster fills and guarantees have to be claimed.
  const weights = {
    ...Object.fromEntries(varied),
    ...steadyWeights,
    ...(world.preempts && { release: dice.pick([1, 4]) }),
  };
  // A decision after nearly every change is what finds a refusal that the kernel remembered for too long.
  const decideChance = dice.pick([0.3, 0.7, 1]);
  const opening = [...world.agents.map(() => "addAgent"), ...world.applications.map(() => "submit")];
  if (dice.chance(0.2)) opening.reverse();

  const run = new Run(world, outline, options);
  for (const [index, seed] of moveSeeds.entries()) {
    // A seed of 0 is no move, so that shrinking can drop one without changing what the others are.
    if (seed === 0) continue;
    const moveDice = new Dice(seed);
    moves[opening[index] ?? moveDice.weighted(weights)](moveDice, run);
    if (index >= opening.length && moveDice.chance(decideChance)) moves.decide(moveDice, run);
  }
  for (const move of [moves.decide, moves.look]) move(dice, run);
  return { options, world, steps: run.steps, events: run.model.events };
}

export function printScript({ options, steps }) {
  const print = (value) => inspect(value, { depth: null, breakLength: Infinity, compact: true });
  const calls = steps.map(({ method, args, nowMs, expected }, index) => {
    const placed = expected.result?.placed?.map(
      (each) => `${each.id} ${each.applicationId}/${each.askId} on ${each.agentId}`,
    );
    return `${index}: at ${nowMs} ms, ${method}(${args.map(print).join(", ")}) ${expected.refused ?? placed?.join(", ") ?? ""}`;
  });
  return [`options ${print(options)}`, ...calls].join("\n");
}

const MOVES = 130;
const WIDE_MOVES = 220;

/**
 * Runs `check(script, dice)` on random scripts, and reports the shortest failing one that it can find.
 * The `style` is "schedule", "heartbeat" or "mixed".
 */
export function forRandomScripts({ runs, ...settings }, check) {
  return checkProperty(
    runs,
    new Plans(settings.isWide ? WIDE_MOVES : MOVES),
    (plan) => check(writeScript(plan, settings), new Dice(plan.worldSeed + 1)),
    (plan) => printScript(writeScript(plan, settings)),
  );
}
