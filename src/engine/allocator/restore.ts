// Rebuilds an allocator from the state that snapshot.ts stored. Only a task need not fit its agent, which may have shrunk.
import { checkBoolean, checkFinite, checkId } from "../checks.js";
import { Restorer, type Row, checkCount, rowsOf } from "../common/restorer.js";
import { expectOk } from "../common/status.js";
import type { Outcome } from "../kernel/channel.js";
import { Counter, Op } from "../kernel/protocol.js";
import { bundleOf } from "../resources/resources.js";
import { checkRole } from "../resources/role.js";
import { addAgent } from "./agents.js";
import { addFramework, deactivateFramework } from "./frameworks.js";
import type { AllocatorLink } from "./link.js";
import { setQuota, setWeight } from "./roles.js";
import { enterTask } from "./tasks.js";
import { COUNTERS } from "./totals.js";

export class AllocatorRestorer extends Restorer<AllocatorLink> {
  protected addAgent(row: Row): Outcome<void> {
    return addAgent(this.link, { id: row.id, attributes: row.attributes, resources: this.resourcesOf(row) });
  }

  protected restoreRest(content: Row): void {
    const frameworks = rowsOf(content, "frameworks");
    for (const row of frameworks) this.#restoreFramework(row);
    for (const row of rowsOf(content, "tasks")) this.#restoreTask(row);
    for (const row of rowsOf(content, "offers")) this.#restoreOffer(row);
    for (const row of rowsOf(content, "refusals")) this.#restoreHeld(Op.RestoreRefusal, row.expiresAt, row);
    // Counts come last, since joining the tree sets them.
    for (const row of rowsOf(content, "roles")) this.#restoreRole(row);
    for (const row of frameworks) for (const terms of rowsOf(row, "roles")) this.#restoreGrants(row, terms);
    this.restoreCounters(content, COUNTERS);
  }

  #restoreFramework(row: Row): void {
    const { id, capabilities } = row;
    const subscribed = rowsOf(row, "roles").filter((terms) => checkBoolean("subscribed", terms.subscribed));
    const byRole = (field: string): Row =>
      Object.fromEntries(
        subscribed.flatMap((terms) => (field in terms ? [[checkRole(terms.role), terms[field]]] : [])),
      );
    const spec = {
      id,
      capabilities,
      roles: subscribed.map((terms) => terms.role),
      suppressedRoles: subscribed
        .filter((terms) => checkBoolean("suppressed", terms.suppressed))
        .map((terms) => terms.role),
      minAllocatable: byRole("minAllocatable"),
      constraints: byRole("constraints"),
    };
    this.outcomes.push(addFramework(this.link, spec));
    if (!checkBoolean("active", row.active)) this.outcomes.push(deactivateFramework(this.link, id));
  }

  #restoreTask(row: Row): void {
    this.reach(Counter.TasksStarted);
    this.outcomes.push(enterTask(this.link, Op.RestoreTask, { ...row, resources: this.resourcesOf(row) }));
  }

  #restoreOffer(row: Row): void {
    this.countNext(Counter.OffersMade, "an offer's id", row.id);
    this.#restoreHeld(Op.RestoreOffer, row.madeAt, row);
  }

  #restoreHeld(op: Op.RestoreOffer | Op.RestoreRefusal, when: unknown, row: Row): void {
    const link = this.link;
    const time = checkFinite("a time", when);
    const frameworkId = checkId("a frameworkId", row.frameworkId);
    const agentId = checkId("an agentId", row.agentId);
    const role = link.symbols.role(checkRole(row.role));
    const wanted = bundleOf(this.resourcesOf(row));
    const writer = link.begin(op).push(time).push(link.frameworks.find(frameworkId));
    writer.push(role.id).push(link.agents.find(agentId));
    link.writeBundle(wanted);
    writer.end();
    this.outcomes.push(link.channel.call((results) => expectOk(link, results, { frameworkId, agentId })));
  }

  #restoreRole(row: Row): void {
    const link = this.link;
    const { guarantees, limits } = row;
    const role = checkRole(row.role);
    const counts = [checkCount("grants", row.grants), checkCount("ownGrants", row.ownGrants)];
    this.outcomes.push(setWeight(link, role, row.weight));
    if (role !== "*") this.outcomes.push(setQuota(link, role, { guarantees, limits }));
    const writer = link.begin(Op.RestoreRoleGrants).push(link.symbols.role(role).id);
    for (const count of counts) writer.push(count);
    writer.end();
    this.outcomes.push(link.channel.post());
  }

  #restoreGrants(framework: Row, terms: Row): void {
    const link = this.link;
    const frameworkId = checkId("a framework's id", framework.id);
    const role = link.symbols.role(checkRole(terms.role));
    const grants = checkCount("grants", terms.grants);
    link.begin(Op.RestoreFrameworkGrants).push(link.frameworks.find(frameworkId)).push(role.id).push(grants).end();
    this.outcomes.push(link.channel.call((results) => expectOk(link, results, { frameworkId })));
  }
}
