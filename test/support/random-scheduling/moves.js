// Each move makes some calls on a run. Most are good ones, and the rest name what is not there, or is there already.
import {
  leavesIn,
  randomAsk,
  randomAttributes,
  randomOutline,
  randomQueues,
  randomSettings,
  randomTotal,
  someOf,
} from "./world.js";

const ASK_IDS = ["a", "b", "c"];

function pickId(dice, all, live, isLive) {
  return (dice.chance(0.97) && dice.pick(all.filter((id) => live.has(id) === isLive))) || dice.pick(all);
}

const agentOf = (dice, run, isLive = true) => pickId(dice, run.world.agents, run.agents, isLive);
const applicationOf = (dice, run, isLive = true) => pickId(dice, run.world.applications, run.applications, isLive);

function randomAsks(dice, world, masterOdds) {
  const ids = new Set([...(dice.chance(masterOdds) ? ["master"] : []), ...dice.times(1, 2, () => dice.pick(ASK_IDS))]);
  return [...ids].map((id) => randomAsk(dice, world, id));
}

export const moves = {
  addAgent(dice, run) {
    const id = agentOf(dice, run, false);
    const partition = dice.pick(["", "", ...run.world.labels]);
    run.call("addAgent", {
      id,
      resources: randomTotal(dice, run.world),
      attributes: randomAttributes(dice),
      partition,
    });
    run.agents.add(id);
  },
  updateAgent(dice, run) {
    const fields = {
      resources: [0.6, () => randomTotal(dice, run.world)],
      attributes: [0.6, () => randomAttributes(dice)],
    };
    run.call("updateAgent", agentOf(dice, run), someOf(dice, fields));
  },
  removeAgent(dice, run) {
    const id = agentOf(dice, run);
    run.call("removeAgent", id);
    run.agents.delete(id);
  },
  deactivateAgent: (dice, run) => run.call("deactivateAgent", agentOf(dice, run)),
  activateAgent: (dice, run) => run.call("activateAgent", agentOf(dice, run)),

  submit(dice, run) {
    const { world } = run;
    const id = applicationOf(dice, run, false);
    const application = {
      ...{ id, queue: dice.pick(leavesIn(run.outline)), user: dice.pick(world.users) },
      ...someOf(dice, { priority: [world.odds.priority, () => dice.between(-1, 3)] }),
      asks: dice.chance(0.05) ? [] : randomAsks(dice, world, world.odds.master),
    };
    if (run.call("submit", application)) run.applications.add(id);
  },
  ask(dice, run) {
    const asks = randomAsks(dice, run.world, run.world.odds.master / 3);
    run.call("ask", applicationOf(dice, run), asks, { add: dice.chance(0.3) });
  },
  /** The same ask with another count, which keeps its reservations and its hold. */
  recount(dice, run) {
    const { method, args } =
      dice.pick(run.steps.filter((step) => ["submit", "ask"].includes(step.method)).slice(-8)) ?? {};
    const [id, asks = []] = method === "submit" ? [args[0].id, args[0].asks] : (args ?? []);
    const ask = dice.pick(asks.filter(({ resources }) => resources));
    if (ask) run.call("ask", id, [{ ...ask, count: dice.between(0, ask.master ? 1 : 3) }], { add: dice.chance(0.4) });
  },
  finish(dice, run) {
    const id = applicationOf(dice, run);
    run.call("finish", id);
    run.applications.delete(id);
  },
  release(dice, run) {
    dice.times(1, 3, () => run.call("release", dice.pick(run.model.containers())?.id ?? 1));
  },
  /** Releases what was preempted, and mostly asks for it again. */
  kill(dice, run) {
    for (const { id, applicationId, askId } of run.model.containers().filter(({ preempted }) => preempted)) {
      if (dice.chance(0.9)) run.call("release", id);
      if (dice.chance(0.7)) run.call("ask", applicationId, [{ id: askId }], { add: true });
    }
  },
  adopt(dice, run) {
    const shape = dice.pick(run.world.shapes);
    run.call("adopt", {
      ...{ applicationId: applicationOf(dice, run), agentId: agentOf(dice, run), ...shape },
      ...{ askId: dice.pick([...ASK_IDS, "adopted"]), master: dice.chance(run.world.odds.master) },
      ...someOf(dice, {
        id: [0.3, () => dice.between(1, 200)],
        gpuIndices: [shape.gpuShare ? 0.5 : 0, () => [dice.between(0, 3)]],
      }),
    });
  },

  configure(dice, run) {
    const calculator = dice.chance(0.3) ? dice.pick(["exact", "memory", "dominant"]) : run.world.calculator;
    run.call(
      "configure",
      Object.fromEntries(dice.some(Object.entries(randomSettings(dice, { ...run.world, calculator })), 0.25)),
    );
  },
  configureQueues(dice, run) {
    const outline = dice.chance(0.7) ? run.outline : { ...run.outline, ...randomOutline(dice) };
    const listed = dice.chance(0.3) ? Object.fromEntries(Object.entries(outline).reverse()) : outline;
    if (run.call("configure", { queues: randomQueues(dice, run.world, listed) })) run.outline = listed;
  },

  wait: (dice, run) => (run.nowMs += 1000 * dice.pick([0.5, 1, 5, 5, 10, 30, 300, 4000, 4000, 100_000])),
  look(dice, run) {
    for (const id of run.applications) run.call("application", id);
    run.call("containers");
  },
  decide(dice, run) {
    const { style } = run.world;
    if (style === "schedule" || (style === "mixed" && dice.chance(0.3))) run.call("schedule");
    else dice.times(1, 4, () => run.call("heartbeat", agentOf(dice, run)));
  },
};

export const usualWeights = {
  ...{ addAgent: 2, updateAgent: 1, removeAgent: 0.7, deactivateAgent: 0.5, activateAgent: 1.5 },
  ...{ ask: 5, recount: 3, finish: 4, adopt: 1, configure: 0.7, configureQueues: 0.7, wait: 5 },
};

/** Every run has these. */
export const steadyWeights = { submit: 8, release: 10, kill: 4, look: 2 };
