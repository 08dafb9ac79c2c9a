/** Something that the kernel knows by number. */
export class Interned<Value> {
  constructor(
    readonly id: number,
    readonly key: string,
    readonly value: Value,
    /** The symbols that its definition refers to. */
    readonly uses: readonly Interned<unknown>[],
    /** The latest sweep since whose start it has been in use. */
    public epoch: number,
  ) {}
}

/** Shared by the tables of one engine. */
export interface SweepClock {
  epoch: number;
  /** Symbols interned since the latest sweep began. */
  added: number;
}

export function keep(symbol: Interned<unknown>, epoch: number): void {
  if (symbol.epoch >= epoch) return;
  symbol.epoch = epoch;
  for (const used of symbol.uses) keep(used, epoch);
}

type TwinOf = <Value>(symbol: Interned<Value>) => Interned<Value>;

/** Copies each symbol once. Engines cannot share one, since each marks it with its own epoch. */
export function twinMaker(): TwinOf {
  const twins = new Map<Interned<unknown>, Interned<unknown>>();
  return function twinOf<Value>(symbol: Interned<Value>): Interned<Value> {
    const { id, key, value, uses, epoch } = symbol;
    const twin = twins.get(symbol) ?? new Interned(id, key, value, uses.map(twinOf), epoch);
    twins.set(symbol, twin);
    return twin as Interned<Value>;
  };
}

/** Numbers for the values of one Space. */
export class SymbolTable<Value> {
  /** By id. A sweep replaces this array, so whoever holds the old one can still decode what was current then. */
  byId: (Value | undefined)[] = [];
  #symbols: (Interned<Value> | undefined)[] = [];
  readonly #byKey = new Map<string, Interned<Value>>();
  #freeIds: number[] = [];
  readonly #clock: SweepClock;

  constructor(clock: SweepClock) {
    this.#clock = clock;
  }

  /** Fills a new table. The tables of one engine share `twinOf`, since their symbols use one another. */
  copyFrom(original: SymbolTable<Value>, twinOf: TwinOf): void {
    this.byId = original.byId.slice();
    this.#symbols = original.#symbols.map((symbol) => symbol && twinOf(symbol));
    for (const symbol of this.#symbols) if (symbol) this.#byKey.set(symbol.key, symbol);
    this.#freeIds = original.#freeIds.slice();
  }

  get size(): number {
    return this.#byKey.size;
  }

  values(): Iterable<Interned<Value>> {
    return this.#byKey.values();
  }

  valueOf(id: number): Value {
    return valueIn(this.byId, id);
  }

  /** Finding a symbol saves it from a sweep that is under way, whose answer cannot know of this use. */
  find(key: string): Interned<Value> | undefined {
    const symbol = this.#byKey.get(key);
    if (symbol) keep(symbol, this.#clock.epoch);
    return symbol;
  }

  add(key: string, value: Value, uses: readonly Interned<unknown>[] = []): Interned<Value> {
    const symbol = new Interned(this.#freeIds.pop() ?? this.byId.length, key, value, uses, this.#clock.epoch);
    this.byId[symbol.id] = value;
    this.#symbols[symbol.id] = symbol;
    this.#byKey.set(key, symbol);
    this.#clock.added++;
    return symbol;
  }

  keep(id: number): void {
    const symbol = this.#symbols[id];
    if (symbol) keep(symbol, this.#clock.epoch);
  }

  /** Removes what has not been kept in this epoch, and returns the ids. */
  removeUnused(): number[] {
    const unused = [...this.#byKey.values()].filter((symbol) => symbol.epoch < this.#clock.epoch);
    if (unused.length > 0) this.byId = this.byId.slice();
    for (const { id, key } of unused) {
      this.byId[id] = this.#symbols[id] = undefined;
      this.#byKey.delete(key);
      this.#freeIds.push(id);
    }
    return unused.map((symbol) => symbol.id);
  }
}

export function valueIn<Value>(values: readonly (Value | undefined)[], id: number): Value {
  const value = values[id];
  if (value === undefined) throw new Error(`the kernel named the unknown symbol ${id}`);
  return value;
}
