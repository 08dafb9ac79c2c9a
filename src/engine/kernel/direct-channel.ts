import { FairlotError } from "../errors.js";
import { Channel, type Heir, type ReadResult, copyFailure, readNothing } from "./channel.js";
import { KernelInstance, kernelModule } from "./instance.js";
import { Results } from "./results.js";
import { KernelRunner } from "./runner.js";

/** A kernel in the calling thread. Each call is a batch. */
export class DirectChannel extends Channel {
  #runner: KernelRunner | undefined;

  constructor(kernel = new KernelInstance(kernelModule())) {
    super();
    this.#runner = new KernelRunner(kernel);
  }

  call<T>(read: ReadResult<T>): T {
    try {
      const runner = this.#runner;
      if (!runner) throw new Error("the kernel is gone");
      const readResults = (length: number): T => {
        const results = new Results(runner.kernel.words, runner.kernel.resultsAt, length, runner.takeNote());
        if (results.note?.failure && read !== readNothing) throw copyFailure(results.note.failure);
        const value = read(results);
        results.checkAllRead();
        return value;
      };
      const at = runner.reserve(this.batchLength);
      this.drainInto(runner.inbox, at);
      return readResults(runner.run(readResults));
    } catch (error) {
      throw error instanceof FairlotError ? error : this.markFailed(error);
    }
  }

  fork<T>(heir: Heir<T>): T {
    this.sendAll();
    return heir(new DirectChannel(this.#runner?.kernel.copy()))();
  }

  post(): void {
    this.call(readNothing);
  }

  flush(): void {
    // Nothing with a result ever waits.
  }

  refuse(error: unknown): never {
    throw error;
  }

  close(): void {
    this.markClosed();
    this.#runner = undefined;
  }
}
