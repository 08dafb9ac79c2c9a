import TinyQueue from "tinyqueue";
import { compareText } from "../../engine/checks.js";
import type { RoleNode } from "../../index.js";
import type { Bundle, Quantities } from "../../engine/resources/bundle.js";

/** A role, a role's own frameworks together, or one framework under one role. */
export class SorterNode<Client> {
  client: Client | undefined;
  /** The children that still take turns. */
  waiting: TinyQueue<SorterNode<Client>> | undefined;
  readonly held = new Map<string, number>();
  share = 0;
  tasks = 0;

  constructor(
    readonly parent: SorterNode<Client> | undefined,
    readonly name: string,
    readonly weight = 1,
  ) {}
}

function compare<Client>(a: SorterNode<Client>, b: SorterNode<Client>): number {
  return a.share - b.share || a.tasks - b.tasks || compareText(a.name, b.name);
}

/** Whose task is next: the allocator's order of roles and frameworks, by what is launched and not by what is on offer. */
export class DrfSorter<Client> {
  readonly #root = new SorterNode<Client>(undefined, "");
  /** By role, the entry for its own frameworks. */
  readonly #own = new Map<string, SorterNode<Client>>();
  readonly #totals: Quantities;

  /** `totals` has the resources that count towards a share. */
  constructor(tree: RoleNode, totals: Quantities) {
    this.#totals = totals;
    this.#addRoles(this.#root, tree);
  }

  #addRoles(node: SorterNode<Client>, { role, children }: RoleNode): void {
    // The empty name wins ties with sub-roles.
    this.#own.set(role, children.length === 0 ? node : new SorterNode(node, ""));
    for (const child of children) this.#addRoles(new SorterNode(node, child.basename, child.weight), child);
  }

  addClient(role: string, frameworkId: string): SorterNode<Client> {
    return new SorterNode(this.#own.get(role), frameworkId);
  }

  join(node: SorterNode<Client>): void {
    const { parent } = node;
    if (parent === undefined) return;
    parent.waiting ??= new TinyQueue([], compare);
    parent.waiting.push(node);
    if (parent.waiting.length === 1) this.join(parent);
  }

  get first(): Client | undefined {
    let node: SorterNode<Client> | undefined = this.#root;
    while (node?.waiting) node = node.waiting.peek();
    return node?.client;
  }

  /** Counts a task of the first. That changes the order only when its turn ends. */
  charge(first: SorterNode<Client>, task: Bundle): void {
    for (let node = first; node.parent; node = node.parent) {
      node.tasks++;
      for (const { kind, amount, copies } of task) {
        const total = this.#totals.get(kind.name);
        if (total === undefined || kind.type !== "SCALAR" || kind.shared) continue;
        const held = (node.held.get(kind.name) ?? 0) + amount * copies;
        node.held.set(kind.name, held);
        node.share = Math.max(node.share, held / total / node.weight);
      }
    }
  }

  endTurn(first: SorterNode<Client>, { stays }: { stays: boolean }): void {
    for (let node = first, isWaiting = stays; node.parent?.waiting; node = node.parent) {
      const { waiting } = node.parent;
      waiting.pop();
      if (isWaiting) waiting.push(node);
      isWaiting = waiting.length > 0;
    }
  }
}
