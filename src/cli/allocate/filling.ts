// Progressive filling. A cycle that is open to all hands out whole agents, and an answer's worth of each, so it favours
// large tasks. Here each task goes to whoever holds least at that moment, from an offer of one agent with room.
import type { AllocatorSync, Offer, Resources } from "../../index.js";
import { UNIT } from "../../engine/resources/amount.js";
import { bundleOf } from "../../engine/resources/resources.js";
import type { Capacity } from "./capacity.js";
import type { Cluster } from "./cluster.js";
import { Debts } from "./debts.js";
import { Demands } from "./demand.js";
import { eachFit } from "./fit.js";
import { formLanes } from "./lanes.js";
import { type FrameworkResult, NO_REFUSAL, launch } from "./launch.js";
import { poolsOf } from "./pools.js";
import { Shapes } from "./shapes.js";
import { type Bidder, Spotlight } from "./spotlight.js";
import { type Contender, Turns } from "./turns.js";
import { type Seeker, type Site, Vacancies } from "./vacancies.js";

interface Claim extends Bidder, Seeker {
  readonly framework: FrameworkResult;
  readonly seat: Contender<Claim>;
}

export class Filling {
  readonly #allocator: AllocatorSync;
  readonly #frameworks: readonly FrameworkResult[];
  readonly #claims: readonly Claim[];
  readonly #turns: Turns<Claim>;
  readonly #vacancies: Vacancies;
  readonly #spotlight: Spotlight;
  /** Present for as long as guarantees are being served. */
  #debts: Debts | undefined;

  constructor(allocator: AllocatorSync, cluster: Cluster, capacity: Capacity, frameworks: readonly FrameworkResult[]) {
    const tree = allocator.roleTree();
    const excluded = cluster.options.fairnessExcludes ?? [];
    const totals = new Map([...capacity.totals].map(([name, amount]) => [name, Math.round(amount * UNIT)]));
    const pools = poolsOf(cluster);
    const demands = new Demands(cluster, pools);
    this.#allocator = allocator;
    this.#frameworks = frameworks;
    this.#debts = new Debts(tree);
    this.#turns = new Turns(tree, new Map([...totals].filter(([name]) => !excluded.includes(name))));
    this.#claims = frameworks.flatMap((framework) => this.#claimsOf(framework, demands));
    const shapes = new Shapes(demands.all, totals);
    this.#vacancies = new Vacancies(formLanes(pools, demands.all, shapes, cluster.options), demands.all, shapes);
    const agentIds = this.#vacancies.sites.map(({ agentId }) => agentId);
    this.#spotlight = new Spotlight(allocator, this.#waitingIds(), agentIds);
  }

  /** Launches all that fits, guarantees first as in a cycle, and returns how many cycles that took. */
  run(): number {
    this.#takeTurns();
    this.#debts = undefined;
    this.#takeTurns();
    this.#spotlight.widen(this.#waitingIds());
    return this.#spotlight.cycles;
  }

  #claimsOf(framework: FrameworkResult, demands: Demands): Claim[] {
    const { workload, pending } = framework;
    const { id: frameworkId, roles } = workload.spec;
    return (pending > 0 ? roles : []).map((role) => {
      const seat = this.#turns.seat(role, frameworkId);
      const demand = demands.claim(workload, role);
      return (seat.claim = { frameworkId, role, framework, demand, seat, from: [], isAtQuota: false });
    });
  }

  #waitingIds(): string[] {
    return this.#frameworks.filter(({ pending }) => pending > 0).map(({ workload }) => workload.spec.id);
  }

  #takeTurns(): void {
    const turns = this.#turns;
    for (const { seat } of this.#claims) turns.join(seat);
    for (let claim = turns.first; claim; claim = turns.first) {
      const site = claim.framework.pending > 0 && this.#isDue(claim) ? this.#vacancies.choose(claim) : undefined;
      if (site) this.#visit(claim, site);
      else turns.endTurn(claim.seat, { stays: false });
    }
  }

  #isDue({ role, demand }: Claim): boolean {
    return this.#debts?.isOwed(role, demand.wanted) ?? true;
  }

  #visit(claim: Claim, site: Site): void {
    const offer = this.#spotlight.offer(claim, site.agentId);
    const tasks = offer ? this.#takeFrom(offer, claim, site) : [];
    const { lane, pool } = site.stretch;
    if (tasks.length === 0) claim.from[lane] = site.index + 1;
    if (!offer) claim.isAtQuota ||= claim.demand.isOrdinaryOn(pool) && this.#spotlight.isHeldBackByQuota;
    else if (tasks.length === 0) this.#allocator.decline(offer.id, NO_REFUSAL);
    else launch(this.#allocator, offer, claim.framework, tasks);
  }

  /** One offer serves all the turns that the claim has in a row. */
  #takeFrom(offer: Offer, claim: Claim, site: Site): Resources[] {
    const { workload, pending } = claim.framework;
    const tasks: Resources[] = [];
    for (const task of eachFit(workload.task, offer.resources)) {
      const bundle = bundleOf(task);
      this.#turns.charge(claim.seat, bundle);
      this.#debts?.pay(claim.role, bundle);
      this.#vacancies.take(site, bundle);
      if (tasks.push(task) === pending) break;
      if (tasks.length % workload.tasksPerOffer !== 0) continue;
      this.#turns.endTurn(claim.seat, { stays: true });
      if (this.#turns.first !== claim || !this.#isDue(claim)) return tasks;
    }
    // The offer or the tasks ran out, which ends a turn that is under way.
    if (tasks.length > 0) this.#turns.endTurn(claim.seat, { stays: true });
    return tasks;
  }
}
