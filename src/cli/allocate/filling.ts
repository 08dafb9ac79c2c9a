// Progressive filling. A cycle that is open to all hands out whole agents, and an answer's worth of each, so it favours
// large tasks. Here each task goes to whoever holds least at that moment, from an offer of one agent with room.
import type { AllocatorSync, Offer, Resources } from "../../index.js";
import { UNIT } from "../../engine/resources/amount.js";
import { bundleOf } from "../../engine/resources/resources.js";
import type { Capacity } from "./capacity.js";
import type { Cluster } from "./cluster.js";
import { UnmetGuarantees } from "./unmet-guarantees.js";
import { Demands } from "./demand.js";
import { eachFit } from "./fit.js";
import { groupPools } from "./pool-groups.js";
import { type FrameworkResult, NO_REFUSAL, launch } from "./launch.js";
import { poolsOf } from "./pools.js";
import { Shapes } from "./shapes.js";
import { type FrameworkRole, TargetedOffers } from "./targeted-offers.js";
import { type SorterNode, DrfSorter } from "./drf-sorter.js";
import { type Cursor, type Candidate, AgentPicker } from "./agent-picker.js";

/** What takes turns. Mesos' sorter has the same word. */
interface Client extends FrameworkRole, Cursor {
  readonly framework: FrameworkResult;
  readonly node: SorterNode<Client>;
}

export class ProgressiveFilling {
  readonly #allocator: AllocatorSync;
  readonly #frameworks: readonly FrameworkResult[];
  readonly #clients: readonly Client[];
  readonly #sorter: DrfSorter<Client>;
  readonly #agents: AgentPicker;
  readonly #offers: TargetedOffers;
  /** Present for as long as guarantees are being served. */
  #guarantees: UnmetGuarantees | undefined;

  constructor(allocator: AllocatorSync, cluster: Cluster, capacity: Capacity, frameworks: readonly FrameworkResult[]) {
    const tree = allocator.roleTree();
    const excluded = cluster.options.fairnessExcludes ?? [];
    const totals = new Map([...capacity.totals].map(([name, amount]) => [name, Math.round(amount * UNIT)]));
    const pools = poolsOf(cluster);
    const demands = new Demands(cluster, pools);
    this.#allocator = allocator;
    this.#frameworks = frameworks;
    this.#guarantees = new UnmetGuarantees(tree);
    this.#sorter = new DrfSorter(tree, new Map([...totals].filter(([name]) => !excluded.includes(name))));
    this.#clients = frameworks.flatMap((framework) => this.#clientsOf(framework, demands));
    const shapes = new Shapes(demands.all, totals);
    this.#agents = new AgentPicker(groupPools(pools, demands.all, shapes, cluster.options), demands.all, shapes);
    const agentIds = this.#agents.candidates.map(({ agentId }) => agentId);
    this.#offers = new TargetedOffers(allocator, this.#waitingIds(), agentIds);
  }

  /** Launches all that fits, guarantees first as in a cycle, and returns how many cycles that took. */
  run(): number {
    this.#takeTurns();
    this.#guarantees = undefined;
    this.#takeTurns();
    this.#offers.openToAll(this.#waitingIds());
    return this.#offers.cycles;
  }

  #clientsOf(framework: FrameworkResult, demands: Demands): Client[] {
    const { workload, pending } = framework;
    const { id: frameworkId, roles } = workload.spec;
    return (pending > 0 ? roles : []).map((role) => {
      const node = this.#sorter.addClient(role, frameworkId);
      const demand = demands.addClient(workload, role);
      return (node.client = { frameworkId, role, framework, demand, node, from: [], isAtQuota: false });
    });
  }

  #waitingIds(): string[] {
    return this.#frameworks.filter(({ pending }) => pending > 0).map(({ workload }) => workload.spec.id);
  }

  #takeTurns(): void {
    const sorter = this.#sorter;
    for (const { node } of this.#clients) sorter.join(node);
    for (let client = sorter.first; client; client = sorter.first) {
      const agent = client.framework.pending > 0 && this.#isDue(client) ? this.#agents.choose(client) : undefined;
      if (agent) this.#visit(client, agent);
      else sorter.endTurn(client.node, { stays: false });
    }
  }

  #isDue({ role, demand }: Client): boolean {
    return this.#guarantees?.isOwed(role, demand.wanted) ?? true;
  }

  #visit(client: Client, agent: Candidate): void {
    const offer = this.#offers.offer(client, agent.agentId);
    const tasks = offer ? this.#takeFrom(offer, client, agent) : [];
    const { group, pool } = agent.range;
    if (tasks.length === 0) client.from[group] = agent.index + 1;
    if (!offer) client.isAtQuota ||= client.demand.isOrdinaryOn(pool) && this.#offers.isHeldBackByQuota;
    else if (tasks.length === 0) this.#allocator.decline(offer.id, NO_REFUSAL);
    else launch(this.#allocator, offer, client.framework, tasks);
  }

  /** One offer serves all the turns that the client has in a row. */
  #takeFrom(offer: Offer, client: Client, agent: Candidate): Resources[] {
    const { workload, pending } = client.framework;
    const tasks: Resources[] = [];
    for (const task of eachFit(workload.task, offer.resources)) {
      const bundle = bundleOf(task);
      this.#sorter.charge(client.node, bundle);
      this.#guarantees?.consume(client.role, bundle);
      this.#agents.take(agent, bundle);
      if (tasks.push(task) === pending) break;
      if (tasks.length % workload.tasksPerOffer !== 0) continue;
      this.#sorter.endTurn(client.node, { stays: true });
      if (this.#sorter.first !== client || !this.#isDue(client)) return tasks;
    }
    // The offer or the tasks ran out, which ends a turn that is under way.
    if (tasks.length > 0) this.#sorter.endTurn(client.node, { stays: true });
    return tasks;
  }
}
