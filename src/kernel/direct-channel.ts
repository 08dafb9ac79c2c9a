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

  call<T, Context>(read: ReadResult<T, Context>, context?: Context): T {
    try {
      const results = this.#run();
      const value = read(results, context as Context);
      results.checkAllRead();
      return value;
    } catch (error) {
      throw error instanceof FairlotError ? error : this.markFailed(error);
    }
  }

  post(): void {
    this.call(readNothing);
  }

  refuse(error: unknown): never {
    throw error;
  }

  close(): void {
    this.markClosed();
    this.#kernel = undefined;
  }

  #run(): Results {
    const kernel = this.#kernel;
    if (!kernel) throw new Error("the kernel is gone");
    const at = kernel.reserve(this.batchLength);
    this.drainInto(kernel.words, at);
    const length = kernel.run();
    return new Results(kernel.words, kernel.resultsAt, length);
  }
}
