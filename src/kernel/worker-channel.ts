import type { Piscina } from "piscina";
import { FairlotError } from "../errors.js";
import { Channel, type ReadResult, readNothing } from "./channel.js";
import { kernelModule } from "./instance.js";
import { Results } from "./results.js";

/** A batch this long leaves at once, so that the kernel works on it while the caller is still making calls. */
const FULL_BATCH_WORDS = 1 << 14;

interface PendingCall {
  read: ReadResult<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** A kernel on a worker thread. The calls of one turn of the microtask queue travel as one batch. */
export class WorkerChannel extends Channel {
  readonly #pool: Piscina;
  #calls: PendingCall[] = [];
  /** Consecutive calls without a result share one promise. */
  #lastPost: Promise<void> | undefined;
  #isSendQueued = false;
  #lastBatch: Promise<void> = Promise.resolve();
  #failure: FairlotError | undefined;
  #closing: Promise<void> | undefined;

  private constructor(pool: Piscina) {
    super();
    this.#pool = pool;
    pool.on("error", (error) => this.#fail(error));
  }

  static async open(): Promise<WorkerChannel> {
    const { Piscina } = await import("piscina");
    const pool = new Piscina({
      filename: new URL("worker.js", import.meta.url).href,
      // The state lives in the thread, so there is exactly one, and it stays.
      minThreads: 1,
      maxThreads: 1,
      idleTimeout: Infinity,
      // Batches queue at the thread, which takes them in order.
      concurrentTasksPerWorker: Infinity,
      recordTiming: false,
      // The program's own flags, such as --input-type, would be applied to the worker's file.
      execArgv: [],
    });
    const channel = new WorkerChannel(pool);
    await pool.run(kernelModule()).catch((error: unknown) => Promise.reject(channel.#fail(error)));
    return channel;
  }

  call<T>(read: ReadResult<T>): Promise<T> {
    const promise = new Promise<T>((resolve, reject) => this.#calls.push({ read, resolve, reject }));
    this.#lastPost = undefined;
    this.#sendSoon();
    return promise;
  }

  post(): Promise<void> {
    const promise = this.#lastPost ?? this.call(readNothing);
    // A full batch has left by now, and its promise says nothing of later calls.
    if (this.#calls.length > 0) this.#lastPost = promise;
    this.#sendSoon();
    return promise;
  }

  refuse(error: Error): Promise<never> {
    return Promise.reject(error);
  }

  close(): Promise<void> {
    this.markClosed();
    this.#send();
    return (this.#closing ??= this.#lastBatch.then(() => this.#pool.destroy()));
  }

  #sendSoon(): void {
    if (this.commands.length >= FULL_BATCH_WORDS) {
      this.#send();
    } else if (!this.#isSendQueued) {
      this.#isSendQueued = true;
      queueMicrotask(() => {
        this.#isSendQueued = false;
        this.#send();
      });
    }
  }

  #send(): void {
    const calls = this.#calls;
    if (calls.length === 0) return;
    this.#calls = [];
    this.#lastPost = undefined;
    const batch = new Float64Array(this.batchLength);
    this.drainInto(batch, 0);
    this.#lastBatch = this.#pool.run(batch.buffer, { transferList: [batch.buffer] }).then(
      (buffer: ArrayBuffer) => this.#settle(calls, new Float64Array(buffer)),
      (error: unknown) => rejectAll(calls, this.#fail(error)),
    );
  }

  #settle(calls: PendingCall[], words: Float64Array): void {
    const results = new Results(words, 0, words.length);
    try {
      if (this.#failure) throw this.#failure;
      for (const call of calls) settle(call, results);
      results.checkAllRead();
    } catch (error) {
      rejectAll(calls, this.#fail(error));
    }
  }

  #fail(cause: unknown): FairlotError {
    if (this.#failure) return this.#failure;
    this.#failure = this.markFailed(cause);
    this.#closing ??= this.#pool.destroy();
    return this.#failure;
  }
}

function settle(call: PendingCall, results: Results): void {
  try {
    call.resolve(call.read(results));
  } catch (error) {
    if (!(error instanceof FairlotError)) throw error;
    call.reject(error);
  }
}

function rejectAll(calls: PendingCall[], error: FairlotError): void {
  for (const call of calls) call.reject(error);
}
