import type { Thread } from "../platform.js";
import { type KernelImage, kernelModule } from "./instance.js";
import { startKernelThread } from "./kernel-thread.js";
import { Results } from "./results.js";
import type { Opening, PostedAnswer } from "./worker.js";

/** A `KernelThread` for where there are no mailboxes. Each batch is a task, and its answer has all the parts. */
export class PostedThread {
  readonly #onResults: (results: Results, isPart: boolean) => void;
  readonly #onFailure: (cause: unknown) => void;
  #thread: Thread | undefined;
  #stopping: Promise<void> | undefined;

  constructor(onResults: (results: Results, isPart: boolean) => void, onFailure: (cause: unknown) => void) {
    this.#onResults = onResults;
    this.#onFailure = onFailure;
  }

  async start(getImage?: () => Promise<KernelImage>): Promise<void> {
    this.#thread = await startKernelThread(this.#fail);
    const image = await getImage?.();
    await this.#thread.run({ module: kernelModule(), image } satisfies Opening, image && [image.memory]);
  }

  send(length: number, fill: (words: Float64Array, at: number) => void): void {
    const batch = new Float64Array(length);
    fill(batch, 0);
    (this.#thread?.run(batch) as Promise<PostedAnswer>).then(this.#collect, this.#fail);
  }

  release(): void {
    // Each answer has memory of its own.
  }

  stop(): Promise<void> {
    return (this.#stopping ??= Promise.resolve(this.#thread?.stop()));
  }

  readonly #collect = ({ parts, note }: PostedAnswer): void => {
    if (this.#stopping) return;
    parts.forEach((words, index) => {
      const isPart = index < parts.length - 1;
      this.#onResults(new Results(words, 0, words.length, isPart ? undefined : note), isPart);
    });
  };

  readonly #fail = (cause: unknown): void => {
    if (!this.#stopping) this.#onFailure(cause);
  };
}
