import type { Resources } from "../engine/resources/resources.js";
import type { Container } from "../engine/scheduler/types.js";
import { type Abortable, follow, unfollow } from "./aborts.js";
import type { Flow } from "./flow.js";
import type { Lease } from "./types.js";

/** Where a runtime lacks them, compilers of `using` look for these names. */
function wellKnown<Name extends "dispose" | "asyncDispose">(name: Name): SymbolConstructor[Name] {
  return (Symbol as Partial<SymbolConstructor>)[name] ?? (Symbol.for(`Symbol.${name}`) as SymbolConstructor[Name]);
}

const DISPOSE: typeof Symbol.dispose = wellKnown("dispose");
export const ASYNC_DISPOSE: typeof Symbol.asyncDispose = wellKnown("asyncDispose");

export type Work = (lease: Lease) => unknown;

/** The dispatcher's side of a lease. Its signal is made when it is first read, since that costs more than all the rest. */
export class Grant implements Abortable {
  /** Where it is among the `Grants`. */
  place = 0;
  #controller: AbortController | undefined;
  #isReleased = false;
  readonly #onRelease: (grant: Grant) => void;

  constructor(
    readonly flow: Flow,
    readonly container: Container,
    readonly requestSignal: AbortSignal | undefined,
    readonly work: Work | undefined,
    onRelease: (grant: Grant) => void,
  ) {
    this.#onRelease = onRelease;
  }

  get signal(): AbortSignal {
    return this.#control().signal;
  }

  abort(reason: unknown): void {
    if (!this.#isReleased) this.#control().abort(reason);
  }

  readonly release = (): void => {
    if (this.#isReleased) return;
    this.#isReleased = true;
    if (this.#controller && this.requestSignal) unfollow(this.requestSignal, this);
    this.#onRelease(this);
  };

  #control(): AbortController {
    if (this.#controller) return this.#controller;
    const source = this.requestSignal;
    this.#controller = new AbortController();
    if (source?.aborted) this.#controller.abort(source.reason);
    else if (source && !this.#isReleased) follow(source, this);
    return this.#controller;
  }
}

class GrantedLease implements Lease {
  readonly agentId: string;
  readonly resources: Resources;
  readonly gpuIndices: readonly number[];
  readonly release: () => void;
  readonly #grant: Grant;

  constructor(grant: Grant) {
    this.agentId = grant.container.agentId;
    this.resources = grant.container.resources;
    this.gpuIndices = grant.container.gpuIndices;
    this.release = grant.release;
    this.#grant = grant;
  }

  get signal(): AbortSignal {
    return this.#grant.signal;
  }

  [DISPOSE](): void {
    this.release();
  }

  [ASYNC_DISPOSE](): Promise<void> {
    this.release();
    return Promise.resolve();
  }
}

export function leaseOf(grant: Grant): Lease {
  return new GrantedLease(grant);
}

/** Runs its work, and releases it when that has settled. */
export function perform(grant: Grant): Promise<unknown> {
  const { requestSignal, work, release } = grant;
  try {
    // Work that was granted in the same step may have aborted it.
    if (requestSignal?.aborted) throw requestSignal.reason;
    const outcome = Promise.resolve(work?.(leaseOf(grant)));
    outcome.then(release, release);
    return outcome;
  } catch (reason) {
    release();
    throw reason;
  }
}
