// Rebuilds an allocator from the state that snapshot.ts stored. It goes through the ordinary calls and their checks,
// so that no content can upset the kernel. Only a task need not fit its agent, which may have shrunk.
import {
  checkBoolean,
  checkChoice,
  checkFinite,
  checkId,
  checkInteger,
  checkList,
  checkRecord,
  mismatch,
} from "../checks.js";
import { invalidSnapshot, openSnapshot } from "../engine/snapshot-format.js";
import { FairlotError } from "../errors.js";
import type { Outcome } from "../kernel/channel.js";
import { Counter, Op } from "../kernel/protocol.js";
import { parseBundle } from "../resources/parse.js";
import { type Resources, bundleOf, resourcesOf } from "../resources/resources.js";
import { checkRole } from "../resources/role.js";
import { addAgent, deactivateAgent } from "./agents.js";
import { addFramework, deactivateFramework } from "./frameworks.js";
import type { AllocatorLink } from "./link.js";
import { COUNTER_NAMES } from "./totals.js";
import { setQuota, setWeight } from "./roles.js";
import { type SettingsInput, checkSettings } from "./settings.js";
import { expectOk } from "./status.js";
import { enterTask } from "./tasks.js";

type Row = Record<string, unknown>;

export interface StoredState {
  settings: SettingsInput;
  time: number;
  content: Row;
}

/** What is wrong in a snapshot's content is the snapshot's fault, whichever check found it. */
export function blameSnapshot(error: unknown): never {
  const isContent = error instanceof FairlotError && !["INVALID_SNAPSHOT", "ENGINE_FAILED"].includes(error.code);
  throw isContent ? invalidSnapshot(error.message, error) : error;
}

export function openState(snapshot: unknown): StoredState {
  try {
    const content = checkRecord("its state", openSnapshot(snapshot));
    checkChoice("its engine", content.engine, ["allocator"]);
    const settings = checkRecord("its settings", content.settings);
    checkSettings(settings);
    return { settings, time: checkFinite("its time", content.time), content };
  } catch (error) {
    return blameSnapshot(error);
  }
}

function rowsOf(row: Row, field: string): Row[] {
  return checkList(field, row[field], (item) => checkRecord(`one of the ${field}`, item));
}

function checkCount(what: string, value: unknown, least = 0): number {
  return checkInteger(what, value) >= least ? (value as number) : mismatch(what, `at least ${least}`, value);
}

/** Makes the calls without waiting for any, and collects their outcomes. */
export class Restorer {
  readonly outcomes: Outcome<unknown>[] = [];
  readonly #link: AllocatorLink;
  #bundles: Resources[] = [];
  /** The least that each counter can be, given the serials and ids restored so far. */
  readonly #reached = new Map<Counter, number>();

  constructor(link: AllocatorLink) {
    this.#link = link;
  }

  run({ content }: StoredState): void {
    const frameworks = rowsOf(content, "frameworks");
    const roles = rowsOf(content, "roles");
    this.#bundles = checkList("bundles", content.bundles, (text) => resourcesOf(parseBundle(text)));
    for (const row of rowsOf(content, "agents")) this.#restoreAgent(row);
    for (const row of frameworks) this.#restoreFramework(row);
    for (const row of rowsOf(content, "tasks")) this.#restoreTask(row);
    for (const row of rowsOf(content, "offers")) this.#restoreOffer(row);
    for (const row of rowsOf(content, "refusals")) this.#restoreHeld(Op.RestoreRefusal, row.expiresAt, row);
    // Counts come last, since joining the tree sets them.
    for (const row of roles) this.#restoreRole(row);
    for (const row of frameworks) for (const terms of rowsOf(row, "roles")) this.#restoreGrants(row, terms);
    const counters = checkRecord("its counters", content.counters);
    COUNTER_NAMES.forEach((name, counter) => {
      this.#setCounter(counter, checkCount(name, counters[name], this.#reached.get(counter)));
    });
  }

  #resourcesOf({ resources }: Row): Resources {
    return this.#bundles[checkCount("a bundle's index", resources)] ?? mismatch("a bundle's index", "known", resources);
  }

  #setCounter(counter: Counter, value: number): void {
    this.#link.begin(Op.RestoreCounter).push(counter).push(value).end();
    this.outcomes.push(this.#link.channel.post());
  }

  /** Makes `value` the next number that the counter gives out. */
  #countNext(counter: Counter, what: string, value: unknown): void {
    const next = checkCount(what, value, (this.#reached.get(counter) ?? 0) + 1);
    this.#reached.set(counter, next);
    this.#setCounter(counter, next - 1);
  }

  #restoreAgent(row: Row): void {
    const { id, attributes } = row;
    this.#countNext(Counter.AgentsJoined, "an agent's serial", row.serial);
    this.outcomes.push(addAgent(this.#link, { id, attributes, resources: this.#resourcesOf(row) }));
    if (!checkBoolean("active", row.active)) this.outcomes.push(deactivateAgent(this.#link, id));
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
    this.outcomes.push(addFramework(this.#link, spec));
    if (!checkBoolean("active", row.active)) this.outcomes.push(deactivateFramework(this.#link, id));
  }

  #restoreTask(row: Row): void {
    this.#reached.set(Counter.TasksStarted, (this.#reached.get(Counter.TasksStarted) ?? 0) + 1);
    this.outcomes.push(enterTask(this.#link, Op.RestoreTask, { ...row, resources: this.#resourcesOf(row) }));
  }

  #restoreOffer(row: Row): void {
    this.#countNext(Counter.OffersMade, "an offer's id", row.id);
    this.#restoreHeld(Op.RestoreOffer, row.madeAt, row);
  }

  #restoreHeld(op: Op.RestoreOffer | Op.RestoreRefusal, when: unknown, row: Row): void {
    const link = this.#link;
    const time = checkFinite("a time", when);
    const frameworkId = checkId("a frameworkId", row.frameworkId);
    const agentId = checkId("an agentId", row.agentId);
    const role = link.symbols.role(checkRole(row.role));
    const wanted = bundleOf(this.#resourcesOf(row));
    const writer = link.begin(op).push(time).push(link.frameworks.find(frameworkId));
    writer.push(role.id).push(link.agents.find(agentId));
    link.writeBundle(wanted);
    writer.end();
    this.outcomes.push(link.channel.call((results) => expectOk(link, results, { frameworkId, agentId })));
  }

  #restoreRole(row: Row): void {
    const link = this.#link;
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
    const link = this.#link;
    const frameworkId = checkId("a framework's id", framework.id);
    const role = link.symbols.role(checkRole(terms.role));
    const grants = checkCount("grants", terms.grants);
    link.begin(Op.RestoreFrameworkGrants).push(link.frameworks.find(frameworkId)).push(role.id).push(grants).end();
    this.outcomes.push(link.channel.call((results) => expectOk(link, results, { frameworkId })));
  }
}
