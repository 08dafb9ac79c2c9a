import { FairlotError } from "../errors.js";
import type { Results } from "./results.js";
import { WordWriter } from "./words.js";

/** A value in the calling thread, and a promise of it from a worker. */
export type Outcome<T> = T | Promise<T>;

/**
 * Turns a command's result into a value. It reads all of the result before it throws the kernel's rejection. If the
 * result comes in parts, it is called for each, and the last value counts.
 */
export type ReadResult<T> = (results: Results) => T;

export const readNothing: ReadResult<void> = () => undefined;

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

  checkOpen(): void {
    if (this.#whyShut) throw this.#whyShut;
  }

  protected get batchLength(): number {
    return this.definitions.length + this.commands.length;
  }

  protected drainInto(target: Float64Array, at: number): void {
    this.commands.drainInto(target, this.definitions.drainInto(target, at));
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
}
