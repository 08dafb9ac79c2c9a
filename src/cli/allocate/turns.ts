import TinyQueue from "tinyqueue";
import { compareText } from "../../engine/checks.js";
import type { RoleNode } from "../../index.js";
import type { Bundle, Quantities } from "../../engine/resources/bundle.js";

/** A role, a role's own frameworks together, or one framework under one role. */
export class Contender<Claim> {
  claim: Claim | undefined;
  /** The children that still take turns. */
  waiting: TinyQueue<Contender<Claim>> | undefined;
  readonly held = new Map<string, number>();
  share = 0;
  tasks = 0;

  constructor(
    readonly parent: Contender<Claim> | undefined,
    readonly name: string,
    readonly weight = 1,
  ) {}
}

function compare<Claim>(a: Contender<Claim>, b: Contender<Claim>): number {
  return a.share - b.share || a.tasks - b.tasks || compareText(a.name, b.name);
}

/** Whose task is next: the allocator's order of roles and frameworks, by what is launched and not by what is on offer. */
export class Turns<Claim> {
  readonly #root = new Contender<Claim>(undefined, "");
  /** By role, the entry for its own frameworks. */
  readonly #own = new Map<string, Contender<Claim>>();
  readonly #totals: Quantities;

  /** `totals` has the resources that count towards a share. */
  constructor(tree: RoleNode, totals: Quantities) {
    this.#totals = totals;
    this.#addRoles(this.#root, tree);
  }

  #addRoles(contender: Contender<Claim>, { role, children }: RoleNode): void {
    // The empty name wins ties with sub-roles.
    this.#own.set(role, children.length === 0 ? contender : new Contender(contender, ""));
    for (const child of children) this.#addRoles(new Contender(contender, child.basename, child.weight), child);
  }

  seat(role: string, frameworkId: string): Contender<Claim> {
    return new Contender(this.#own.get(role), frameworkId);
  }

  join(contender: Contender<Claim>): void {
    const { parent } = contender;
    if (parent === undefined) return;
    parent.waiting ??= new TinyQueue([], compare);
    parent.waiting.push(contender);
    if (parent.waiting.length === 1) this.join(parent);
  }

  get first(): Claim | undefined {
    let contender: Contender<Claim> | undefined = this.#root;
    while (contender?.waiting) contender = contender.waiting.peek();
    return contender?.claim;
  }

  /** Counts a task of the first. That changes the order only when its turn ends. */
  charge(first: Contender<Claim>, task: Bundle): void {
    for (let contender = first; contender.parent; contender = contender.parent) {
      contender.tasks++;
      for (const { kind, amount, copies } of task) {
        const total = this.#totals.get(kind.name);
        if (total === undefined || kind.type !== "SCALAR" || kind.shared) continue;
        const held = (contender.held.get(kind.name) ?? 0) + amount * copies;
        contender.held.set(kind.name, held);
        contender.share = Math.max(contender.share, held / total / contender.weight);
      }
    }
  }

  endTurn(first: Contender<Claim>, { stays }: { stays: boolean }): void {
    for (let contender = first, isWaiting = stays; contender.parent?.waiting; contender = contender.parent) {
      const { waiting } = contender.parent;
      waiting.pop();
      if (isWaiting) waiting.push(contender);
      isWaiting = waiting.length > 0;
    }
  }
}
