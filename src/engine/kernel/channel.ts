import { FairlotError } from "../errors.js";
import type { Results } from "./results.js";
import { Signal } from "./runner.js";
import { WordWriter } from "./words.js";

/** A value in the calling thread, and a promise of it from a worker. */
export type Outcome<T> = T | Promise<T>;

/**
 * Turns a command's result into a value. It reads all of the result before it throws the kernel's rejection. If the
 * result comes in parts, it is called for each, and the last value counts.
 */
export type ReadResult<T> = (results: Results) => T;

export const readNothing: ReadResult<void> = () => undefined;

/**
 * Makes the host's side of a fork. It is called when the fork is asked for. What it returns is called when the results
 * of all earlier calls have been read, and none of a later one.
 */
export type Heir<T> = (channel: Channel) => () => T;

/** The error of a call that needed a copy of the kernel. */
export function copyFailure(reason: string): FairlotError {
  return new FairlotError("UNAVAILABLE", `a copy of this engine has failed (${reason}); the engine itself goes on`);
}

/** All that the commands of protocol/symbols.js need. */
export interface Connection {
  readonly channel: Channel;
}

/** The way to a kernel. An engine writes a command, and then says how to read its result. */
export abstract class Channel {
  /** Symbols are defined while a command is half written, so they go apart, and ahead of the batch's commands. */
  readonly definitions = new WordWriter();
  readonly commands = new WordWriter();
  #whyShut: FairlotError | undefined;
  /** During a rehearsal: the definitions that only the copy has had. */
  #rehearsed: WordWriter | undefined;

  /** Sends what has been written since the last call. */
  abstract call<T>(read: ReadResult<T>): Outcome<T>;

  /** The same, for commands that have no result. */
  abstract post(): Outcome<void>;

  /** Makes the next command the first of its batch. */
  abstract flush(): void;

  /** Reports a bad call in this channel's manner. */
  abstract refuse(error: unknown): Outcome<never>;

  /** Finishes the calls made so far, and frees the kernel. */
  abstract close(): Outcome<void>;

  /** Opens a channel of this kind to a copy of the kernel, as it is after the calls made so far. */
  abstract fork<T>(heir: Heir<T>): Outcome<T>;

  /**
   * The commands that `calls` writes before it returns run on a copy of the kernel, which is then dropped. The names
   * are the engine's own, so those commands must leave the claims on slots as they found them. If the copy
   * fails, so do they, and the engine goes on.
   */
  rehearse<T>(calls: () => T): T {
    this.#signal(Signal.Rehearse);
    const rehearsed = (this.#rehearsed = new WordWriter());
    try {
      return calls();
    } finally {
      this.#signal(Signal.Resume);
      this.#rehearsed = undefined;
      this.definitions.append(rehearsed);
    }
  }

  checkOpen(): void {
    if (this.#whyShut) throw this.#whyShut;
  }

  protected get batchLength(): number {
    return this.definitions.length + this.commands.length;
  }

  protected drainInto(target: Float64Array, at: number): void {
    this.#rehearsed?.append(this.definitions);
    this.commands.drainInto(target, this.definitions.drainInto(target, at));
  }

  /** Sends what has been written, even if that is only definitions. */
  protected sendAll(): void {
    const outcome = this.post();
    // If the engine has failed, the caller's own calls say so.
    if (outcome instanceof Promise) outcome.catch(() => undefined);
    this.flush();
  }

  protected markClosed(): void {
    this.#whyShut = new FairlotError("CLOSED", "this engine is closed; create a new one");
  }

  protected markFailed(cause: unknown): FairlotError {
    const reason = cause instanceof Error ? cause.message : String(cause);
    const message = `this engine has failed (${reason}); create a new one, and restore a snapshot or adopt the tasks`;
    const failure = new FairlotError("ENGINE_FAILED", message, { cause });
    this.#whyShut ??= failure;
    return failure;
  }

  #signal(signal: number): void {
    this.sendAll();
    this.commands.push(signal);
    this.sendAll();
  }
}
