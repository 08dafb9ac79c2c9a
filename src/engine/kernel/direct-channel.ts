import { FairlotError } from "../errors.js";
import { Channel, type ReadResult, readNothing } from "./channel.js";
import { KernelInstance, kernelModule } from "./instance.js";
import { Results } from "./results.js";

/** A kernel in the calling thread. Each call is a batch. */
export class DirectChannel extends Channel {
  #kernel: KernelInstance | undefined;

  constructor(kernel = new KernelInstance(kernelModule())) {
    super();
    this.#kernel = kernel;
  }

  call<T>(read: ReadResult<T>): T {
    try {
      const kernel = this.#kernel;
      if (!kernel) throw new Error("the kernel is gone");
      const readResults = (length: number): T => {
        const results = new Results(kernel.words, kernel.resultsAt, length);
        const value = read(results);
        results.checkAllRead();
        return value;
      };
      const at = kernel.reserve(this.batchLength);
      this.drainInto(kernel.words, at);
      return readResults(kernel.run(readResults));
    } catch (error) {
      throw error instanceof FairlotError ? error : this.markFailed(error);
    }
  }

  fork<T>(heir: (channel: Channel) => () => T): T {
    this.sendAll();
    return heir(new DirectChannel(this.#kernel?.copy()))();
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
    this.#kernel = undefined;
  }
}
