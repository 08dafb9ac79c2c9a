// A YAML document as plain data. The library's own `toJS` takes quadratic time in the aliases, lets them form cycles,
// and does not bound what they expand to.
import { type Alias, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from "yaml";
import type { FieldPath } from "../engine/errors.js";
import { quote } from "./input-error.js";
import { isMapping } from "./schemas.js";
import { MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES } from "./yaml-syntax.js";

export type Path = FieldPath;

const MAX_EXPANDED_MIB = 64;

export function startOf(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}

/** Copies what an alias names into its place. */
export class ValueReader {
  readonly #anchors = new Map<string, Node>();
  readonly #targets = new Map<Alias, Node>();
  /** The collections that are being read. */
  readonly #open = new Set<unknown>();
  readonly #path: (string | number)[] = [];
  /** The outermost alias that is being copied. */
  #alias: Alias | undefined;
  #values = 0;
  #characters = 0;

  constructor(
    private readonly isText: (path: Path) => boolean,
    private readonly refuse: (offset: number, problem: string, path?: Path) => never,
  ) {}

  read(node: unknown): unknown {
    if (node === null) return null;
    if (isAlias(node)) return this.#copy(node);
    if (++this.#values > MAX_VALUES) this.#refuseSize(node, TOO_MANY_VALUES);
    this.#noteAnchor(node);
    if (isScalar(node)) return this.#scalar(node);
    if (this.#open.add(node).size > MAX_DEPTH) this.#refuseSize(node, TOO_DEEP);
    let value: unknown;
    if (isMap(node)) value = this.#mapping(node);
    else if (isSeq(node) && node.items.every(isNode)) value = node.items.map((item, index) => this.#at(index, item));
    else this.refuse(startOf(node), "expected a plain list or mapping; remove the tag", this.#path);
    this.#open.delete(node);
    return value;
  }

  #at(step: string | number, node: unknown): unknown {
    this.#path.push(step);
    const value = this.read(node);
    this.#path.pop();
    return value;
  }

  #noteAnchor(node: unknown): void {
    if (!this.#alias && isNode(node) && node.anchor) this.#anchors.set(node.anchor, node);
  }

  #copy(alias: Alias): unknown {
    // A name may be anchored again further down, which must not change what an earlier alias means.
    const target = this.#targets.get(alias) ?? this.#anchors.get(alias.source);
    if (!target) this.refuse(startOf(alias), `there is no anchor ${quote(`&${alias.source}`)} above`, this.#path);
    if (this.#open.has(target)) this.refuse(startOf(alias), `${quote(`*${alias.source}`)} is inside its own anchor`);
    this.#targets.set(alias, target);
    const outer = this.#alias;
    this.#alias ??= alias;
    const value = this.read(target);
    this.#alias = outer;
    return value;
  }

  #scalar(node: Scalar): unknown {
    const source = this.#sourceOf(node);
    if (node.value === null) return null;
    const isPlain = typeof node.value === "number" || typeof node.value === "boolean";
    return isPlain && !this.isText(this.#path) ? node.value : source;
  }

  #sourceOf(node: Scalar): string {
    const { source = "" } = node;
    this.#characters += source.length;
    if (this.#characters <= MAX_EXPANDED_MIB * 2 ** 20) return source;
    return this.#refuseSize(node, `this takes the file's text over the limit of ${MAX_EXPANDED_MIB} MiB`);
  }

  #mapping(node: YAMLMap): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    const names = new Set<string>();
    for (const [index, { key, value }] of node.items.entries()) {
      if (!isScalar(key)) this.refuse(startOf(key), "a key must be plain text", this.#path);
      this.#noteAnchor(key);
      const name = this.#sourceOf(key);
      if (value === null) this.#refuseSplitNumber(node.items[index - 1]?.value, key);
      if (names.size === names.add(name).size) this.refuse(startOf(key), "is given twice", [...this.#path, name]);
      // The merge key, `<<`, is a symbol.
      if (typeof key.value === "symbol") this.#merge(entries, key, this.read(value));
      else entries.set(name, this.#at(name, value));
    }
    return Object.fromEntries(entries);
  }

  /** In braces, `weight: 2,5` is a weight of 2 and a key `5`. */
  #refuseSplitNumber(before: unknown, key: Scalar): void {
    if (!isScalar(before) || before.range?.[1] !== startOf(key) - 1) return;
    const written = `${before.source ?? ""},${key.source ?? ""}`;
    if (!/\d$/.test(before.source ?? "") || !/^\d/.test(key.source ?? "")) return;
    const problem = `the comma splits ${quote(written)} in two; write a fraction with a point, and no thousands marks`;
    this.refuse(startOf(before), problem, this.#path);
  }

  #merge(entries: Map<string, unknown>, key: Scalar, sources: unknown): void {
    for (const source of [sources].flat()) {
      if (!isMapping(source)) this.refuse(startOf(key), "<< needs a mapping, or a list of them", this.#path);
      for (const [name, value] of Object.entries(source)) {
        if (++this.#values > MAX_VALUES) this.#refuseSize(key, TOO_MANY_VALUES);
        if (!entries.has(name)) entries.set(name, value);
      }
    }
  }

  #refuseSize(node: unknown, problem: string): never {
    return this.refuse(
      startOf(this.#alias ?? node),
      this.#alias ? `${problem}, with its aliases written out` : problem,
    );
  }
}
