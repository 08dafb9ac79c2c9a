import { FairlotError } from "../errors.js";
import { hasMailboxes } from "../platform.js";
import { Channel, type Heir, type Outcome, type ReadResult, copyFailure, readNothing } from "./channel.js";
import type { KernelImage } from "./instance.js";
import { KernelThread } from "./kernel-thread.js";
import { PostedThread } from "./posted-thread.js";
import type { Results } from "./results.js";
import { Signal } from "./runner.js";

/** A batch this long leaves at once, so that the kernel works on it while the caller is still making calls. */
const FULL_BATCH_WORDS = 1 << 10;
const MOST_BATCHES_AHEAD = 16;
const DONE = Promise.resolve();

/** Calls that travel together. Each one's promise is derived from `results`, so they read in the order made. */
class Batch {
  readonly results: Promise<Results>;
  readonly reads: ReadResult<unknown>[] = [];
  readCount = 0;
  /** Consecutive calls without a result share one promise. */
  lastPost: Promise<void> | undefined;
  deliver!: (results: Results) => void;
  fail!: (error: FairlotError) => void;

  constructor() {
    this.results = new Promise((resolve, reject) => {
      this.deliver = resolve;
      this.fail = reject;
    });
    // A batch may have no call that waits for it.
    this.results.catch(() => undefined);
  }
}

/** A kernel on a worker thread. The calls of one turn of the microtask queue travel as one batch. */
export class WorkerChannel extends Channel {
  readonly #thread = new (hasMailboxes ? KernelThread : PostedThread)(
    (results, isPart) => (isPart ? this.#deliverPart(results) : this.#deliver(results)),
    (cause) => this.#fail(cause),
  );
  #filling: Batch | undefined;
  /** Oldest first. */
  readonly #sent: Batch[] = [];
  readonly #delivered: Batch[] = [];
  #unread = 0;
  #failure: FairlotError | undefined;
  #closing: Promise<void> | undefined;
  /** The end of the latest `followUp`. */
  #followedUp: Promise<unknown> = DONE;

  static async open(): Promise<WorkerChannel> {
    const channel = new WorkerChannel();
    await channel.#start();
    return channel;
  }

  /** The fork's thread starts while this kernel is copied. */
  async fork<T>(heir: Heir<T>): Promise<T> {
    const channel = new WorkerChannel();
    const started = channel.#start(async () => (await taken).image);
    const taken = (async () => this.#takeImage(heir(channel)))();
    // Either may fail first, and the parent's failure says more.
    await Promise.allSettled([taken, started]);
    const { inherited } = await taken;
    await started;
    return inherited;
  }

  /** Long work on a call's result. It is done for one call at a time, in order, and `close` waits for it. */
  followUp<Result, T>(outcome: Outcome<Result>, work: (result: Result) => Outcome<T>): Promise<T> {
    const done = Promise.allSettled([outcome, this.#followedUp]).then(async () => work(await outcome));
    this.#followedUp = Promise.allSettled([done]).then(() => undefined);
    // A promise of its own, so that a failure that the caller ignores is still reported.
    return done.then();
  }

  call<T>(read: ReadResult<T>): Promise<T> {
    const batch = this.#filling ?? this.#beginBatch();
    const promise = this.#expect(batch, read);
    batch.lastPost = undefined;
    this.#sendIfFull();
    return promise;
  }

  /**
   * Such a call cannot be refused, and later calls see its effect whenever it runs. So unless an earlier call has yet
   * to settle, or the kernel has fallen behind, there is nothing to wait for.
   */
  post(): Promise<void> {
    const batch = this.#filling ?? this.#beginBatch();
    const isDone = this.#unread === 0 && this.#sent.length < MOST_BATCHES_AHEAD;
    const promise = isDone ? DONE : (batch.lastPost ??= this.#expect(batch, readNothing));
    this.#sendIfFull();
    return promise;
  }

  flush(): void {
    if (!this.#filling) return;
    this.#sent.push(this.#filling);
    this.#filling = undefined;
    this.#thread.send(this.batchLength, (words, at) => this.drainInto(words, at));
  }

  refuse(error: Error): Promise<never> {
    return Promise.reject(error);
  }

  close(): Promise<void> {
    this.markClosed();
    this.flush();
    const stop = (): Promise<void> => this.#thread.stop();
    this.#closing ??= Promise.resolve(this.#sent.at(-1)?.results).then(stop, stop);
    return this.#followedUp.then(() => this.#closing);
  }

  #start(getImage?: () => Promise<KernelImage>): Promise<void> {
    return this.#thread.start(getImage).catch((error: unknown) => Promise.reject(this.#fail(error)));
  }

  /** An image of the kernel after the calls made so far. `inherit` runs after their results, even if there is none. */
  #takeImage<T>(inherit: () => T): Promise<{ image: KernelImage; inherited: T }> {
    this.sendAll();
    this.commands.push(Signal.TakeImage);
    const outcome = this.call(({ note }) => {
      const [image = "it is missing", inherited] = [note?.image, inherit()];
      if (typeof image === "string") throw copyFailure(image);
      return { image, inherited };
    });
    this.flush();
    return outcome;
  }

  #expect<T>(batch: Batch, read: ReadResult<T>): Promise<T> {
    this.#unread++;
    batch.reads.push(read);
    return batch.results.then(this.#readNext) as Promise<T>;
  }

  #beginBatch(): Batch {
    void Promise.resolve().then(() => this.flush());
    return (this.#filling = new Batch());
  }

  #sendIfFull(): void {
    if (this.commands.length >= FULL_BATCH_WORDS) this.flush();
  }

  #deliver(results: Results): void {
    const batch = this.#sent.shift();
    if (!batch) return;
    if (batch.reads.length > 0) this.#delivered.push(batch);
    else this.#thread.release();
    batch.deliver(results);
  }

  /** It belongs to the batch's first call, and is read after the calls that have been delivered. */
  #deliverPart(results: Results): void {
    const batch = this.#sent[0];
    void DONE.then(() => {
      try {
        if (!this.#failure) batch?.reads[0]?.(results);
        results.checkAllRead();
        this.#thread.release();
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  readonly #readNext = (results: Results): unknown => {
    this.#unread--;
    const batch = this.#delivered[0];
    if (this.#failure || !batch) throw this.#fail(undefined);
    const index = batch.readCount++;
    const isLast = batch.readCount === batch.reads.length;
    if (isLast) this.#delivered.shift();
    try {
      if (results.note?.failure) throw copyFailure(results.note.failure);
      const value = batch.reads[index]?.(results);
      if (isLast) results.checkAllRead();
      return value;
    } catch (error) {
      throw error instanceof FairlotError ? error : this.#fail(error);
    } finally {
      if (isLast) this.#thread.release();
    }
  };

  #fail(cause: unknown): FairlotError {
    const failure = (this.#failure ??= this.markFailed(cause));
    for (const batch of this.#sent.splice(0)) batch.fail(failure);
    this.#filling?.fail(failure);
    this.#filling = undefined;
    this.#closing ??= this.#thread.stop();
    return failure;
  }
}
