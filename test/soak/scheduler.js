import { Resources } from "fairlot";
import { Ring, Workload } from "./workload.js";

const LASTING_AGENTS = 16;
const PLACEMENTS = ["spread", "best-fit", "least-fragmentation"];
const SMALL = Resources.parse("cpus:0.5;mem:256");

/** Some agents, applications and queues last, since a leak could also be in what they remember of the others. */
export class SchedulerWorkload extends Workload {
  options = {
    clock: this.clock,
    backfill: true,
    holdAfterSeconds: 1,
    preemption: { graceSeconds: 0, intervalSeconds: 1 },
  };
  achievements = { placed: 0, preempted: 0, adopted: 0 };
  #agents = new Ring(16, (id) => this.call("removeAgent", [id]));
  #applications = new Ring(16, (id) => this.call("finish", [id]));
  #containers = new Ring(250, (id) => this.call("release", [id]));
  #decisions = [];

  begin() {
    this.#configure();
    for (let i = 0; i < LASTING_AGENTS; i++) this.call("addAgent", [this.#agent(`lasting-${i}`)]);
    this.call("submit", [{ id: "lasting", queue: "lasting" }]);
  }

  async round() {
    const { dice } = this;
    if (this.beginsEra && this.era % 8 === 0) this.#configure();
    this.#changeAgents();
    this.#changeApplications();
    this.#lookIn();
    const note = (decisions) => this.#decisions.push(decisions);
    for (let i = 0; i < 6; i++) this.call("heartbeat", [dice.pick(this.#agents.items)], note);
    if (dice.chance(0.8)) this.call("schedule", [], note);
    await this.settle();
    for (const { placed, preempted } of this.#decisions.splice(0)) {
      this.achievements.placed += placed.length;
      this.achievements.preempted += preempted.length;
      for (const { id } of placed) this.#containers.add(id);
      for (const { id } of preempted) this.call("release", [id]);
    }
  }

  /** Queues and partitions change more slowly than other names. A queue stays until its applications have gone. */
  get #age() {
    return Math.floor(this.era / 8);
  }

  #configure() {
    const age = this.#age;
    const queueOf = (each) => ({
      maximum: { cpus: "80%", [`chip-${this.era}`]: 6 },
      minimumUserPercent: 25,
      userWeights: { [`user-${this.era}`]: 2 },
      maxActiveApplications: 5,
      order: each % 2 === 0 ? "fifo" : "fair",
      partitions: { [`partition-${each}`]: { weight: 2 } },
    });
    const queues = Object.fromEntries([age - 1, age].map((each) => [`queue-${each}`, queueOf(each)]));
    const settings = {
      queues: { lasting: { userLimitFactor: 2 }, passing: { queues }, tenants: { template: { order: "fair" } } },
      sharedPartitions: [`partition-${age}`],
      placement: this.dice.pick(PLACEMENTS),
    };
    this.call("configure", [settings]);
  }

  #agent(id) {
    const [era, port] = [this.someEra(), this.calls];
    const rare = [`chip-${era}:2`, `mem(role-${era}):512`, `slots:{${this.fresh("slot")}}`, "gpus:2"];
    const resources = ["cpus:6;mem:8192", ...this.dice.some([...rare, `ports:[${port}-${port + 9}]`], 0.3)];
    return { id, resources: resources.join(";"), attributes: { rack: `rack-${era}`, host: this.fresh("host") } };
  }

  #ask(id) {
    const { dice } = this;
    const era = this.someEra();
    const ask = { id, resources: SMALL, count: dice.between(1, 30) };
    if (dice.chance(0.3)) ask.resources = dice.pick([`cpus:1;chip-${era}:1`, `mem(role-${era}):8`, { mem: era / 999 }]);
    if (dice.chance(0.1)) Object.assign(ask, { resources: "cpus:4", count: 2, gang: dice.chance(0.5) });
    if (dice.chance(0.1)) ask.gpuShare = 0.5;
    if (dice.chance(0.1)) ask.partition = `partition-${this.#age}`;
    if (dice.chance(0.5)) ask.estimateSeconds = dice.between(1, 20);
    if (dice.chance(0.2)) ask.constraints = [[{ attribute: "rack", notEquals: `rack-${era}` }]];
    if (dice.chance(0.2))
      ask.prefer = { agents: { [dice.pick(this.#agents.items)]: 2 }, racks: { [`rack-${era}`]: 2 } };
    return ask;
  }

  #changeAgents() {
    const { dice } = this;
    if (this.beginsEra) {
      const agent = this.#agent(this.fresh("agent"));
      const partition = dice.chance(0.2) ? `partition-${this.#age}` : undefined;
      this.call("addAgent", [{ ...agent, partition }]);
      this.#agents.add(agent.id);
    }
    if (dice.chance(0.1)) {
      const { id, ...update } = this.#agent(`lasting-${dice.between(0, LASTING_AGENTS - 1)}`);
      this.call("updateAgent", [id, update]);
    }
    if (dice.chance(0.1)) this.call(dice.pick(["deactivateAgent", "activateAgent"]), [dice.pick(this.#agents.items)]);
    // What a refused call names must be given back too.
    if (dice.chance(0.05)) this.call("addAgent", [{ ...this.#agent("lasting-0"), partition: this.fresh("partition") }]);
  }

  #changeApplications() {
    const { dice } = this;
    const id = this.fresh("application");
    const queue = dice.weighted({ lasting: 10, [`queue-${this.#age}`]: 10, [this.fresh("unknown")]: 1 });
    const asks = dice.times(1, 2, () => this.#ask(this.fresh("ask")));
    if (dice.chance(0.2)) asks.push({ id: "master", resources: SMALL, master: true });
    this.call("submit", [{ id, queue, user: `user-${this.someEra()}`, priority: dice.between(0, 2), asks }]);
    this.#applications.add(id);
    if (dice.chance(0.3)) this.call("updateApplication", [id, { queue: ["tenants", `${this.fresh("tenant")}.com`] }]);
    if (dice.chance(0.02)) {
      const name = this.fresh("queue");
      this.call("setQueue", [name, { template: {} }]);
      this.call("removeQueue", [name]);
    }
    // An application keeps each ask until it finishes, so the lasting one has few ids.
    this.call("ask", ["lasting", [this.#ask(dice.pick(["first", "second"]))]]);
    this.call("ask", [
      dice.pick(this.#applications.items),
      [{ id: "more", resources: SMALL, count: 30 }],
      { add: true },
    ]);
    if (dice.chance(0.2)) {
      const container = { applicationId: id, agentId: dice.pick(this.#agents.items), resources: "mem:1" };
      this.call("adopt", [{ ...container, askId: this.fresh("ask") }], () => this.achievements.adopted++);
    }
  }

  #lookIn() {
    const { dice } = this;
    if (dice.chance(0.1)) this.call(dice.pick(["explain", "application"]), [dice.pick(this.#applications.items)]);
    if (dice.chance(0.02)) this.call(dice.pick(["agents", "containers", "queueTree", "metrics"]));
    if (dice.chance(0.002)) this.call("snapshot");
  }
}
