// What a user of a scheduler may do next. Each move makes its calls on the run.
import { PARTITIONS, USERS, randomOptions } from "./options.js";
import { randomAgent, randomAsk, randomAttributes, randomDemand, randomTotal, randomWorld } from "./world.js";

const ASK_IDS = ["default", "b", "constructor"];
const APPLICATION_IDS = ["__proto__", "é", ...Array.from({ length: 12 }, (_, index) => `app${index}`)];

export const usualWeights = {
  ...{ submit: 10, ask: 4, finish: 3, release: 6, adopt: 1, requeue: 5, wait: 8, look: 2, badCall: 2 },
  ...{ addAgent: 1, updateAgent: 1, removeAgent: 0.5, toggleAgent: 1, configure: 1 },
};

const someAsks = (dice, { world }) =>
  dice.pick([[dice.pick(ASK_IDS)], ["default"], dice.some(ASK_IDS)]).map((id) => randomAsk(dice, world, id));
const anAgent = (dice, run) => dice.pick(run.world.agentIds);
const anApplication = (dice, run) => dice.pick([...run.applications]) ?? "nobody";

export const moves = {
  addAgent(dice, run) {
    const id = run.world.agentIds.find((each) => !run.agents.has(each)) ?? anAgent(dice, run);
    if (run.call("addAgent", randomAgent(dice, run.world, id))) run.agents.add(id);
  },
  updateAgent(dice, run) {
    const update = dice.pick([{ resources: randomTotal(dice, run.world) }, { attributes: randomAttributes(dice) }]);
    run.call("updateAgent", anAgent(dice, run), update);
  },
  removeAgent(dice, run) {
    const id = anAgent(dice, run);
    if (run.call("removeAgent", id)) run.agents.delete(id);
  },
  toggleAgent(dice, run) {
    run.call(dice.chance(0.3) ? "deactivateAgent" : "activateAgent", anAgent(dice, run));
  },
  submit(dice, run) {
    const [id, queue, user] = [dice.pick(APPLICATION_IDS), dice.pick(run.world.leaves), dice.pick(USERS)];
    const priority = dice.chance(run.world.askFussiness) ? dice.between(-1, 2) : undefined;
    if (run.call("submit", { id, queue, user, priority, asks: someAsks(dice, run) })) run.applications.add(id);
  },
  ask(dice, run) {
    run.call("ask", anApplication(dice, run), someAsks(dice, run), { add: dice.chance(0.4) });
  },
  finish(dice, run) {
    const id = anApplication(dice, run);
    if (run.call("finish", id)) run.applications.delete(id);
  },
  release(dice, run) {
    for (const { id } of dice.some(run.containers(), 0.15)) run.call("release", id);
  },
  adopt(dice, run) {
    const where = { applicationId: anApplication(dice, run), askId: dice.pick(ASK_IDS), agentId: anAgent(dice, run) };
    run.call("adopt", { ...where, ...randomDemand(dice, run.world) });
  },
  /** Kills what was preempted, as a user should, though not always at once. */
  requeue(dice, run) {
    for (const { id, applicationId, askId } of run.preempted.splice(0)) {
      if (!run.call("release", id) || dice.chance(0.5)) continue;
      run.call("ask", applicationId, [randomAsk(dice, run.world, askId)], { add: true });
    }
  },
  wait(dice, run) {
    run.nowMs += dice.pick([100, 1000, 4000, 15_000, 15_000, 310_000]);
  },
  configure(dice, run) {
    const world = dice.chance(0.2) ? randomWorld(dice) : run.world;
    const changes = dice.some(Object.entries(randomOptions(dice, world))).filter(([name]) => !(name in run.fixed));
    run.call("configure", Object.fromEntries(changes));
  },
  look(dice, run) {
    const id = anApplication(dice, run);
    const looks = [["application", id], ["explain", id], ["queueTree", dice.pick(["", ...PARTITIONS])], ["metrics"]];
    for (const look of dice.some(looks)) run.call(...look);
  },
  /** The flaw comes last, after parts that are sound. */
  badCall(dice, run) {
    const [id, sound] = [anApplication(dice, run), randomAsk(dice, run.world, "default")];
    const flawed = dice.pick([{ resources: "gpus:0.5" }, { resources: "cpus:1", count: -1 }, { resourses: "cpus:1" }]);
    const calls = [
      ["ask", id, [sound, { id: "b", ...flawed }]],
      ["ask", id, [sound, { id: "b", resources: "cpus:9", partition: "y" }]],
      ["submit", { id: "stray", queue: dice.pick(["root", "nowhere"]), user: "eve", asks: [sound] }],
      ["adopt", { applicationId: id, askId: "new", agentId: anAgent(dice, run), resources: "cpus:1;mem:1e6" }],
      ["configure", { backfill: true, queues: { a: { capacity: 50 } } }],
      ["heartbeat", "nowhere", { activities: true }],
    ];
    run.call(...dice.pick(calls));
  },
  decide(dice, run) {
    const calls = dice.chance(run.world.heartbeatChance)
      ? dice.some([...run.agents], 0.7).map((id) => ["heartbeat", id, { activities: dice.chance(0.2) }])
      : [["schedule"]];
    for (const call of calls) run.preempted.push(...(run.call(...call)?.result.preempted ?? []));
  },
};
