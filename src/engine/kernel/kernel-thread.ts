import source from "#programs/kernel";
import { type Thread, createPorts, startThread } from "../platform.js";
import { type KernelImage, kernelModule } from "./instance.js";
import { Ending, Mailbox } from "./mailbox.js";
import { Results } from "./results.js";
import type { Note } from "./runner.js";
import { type Opening, createHandler } from "./worker.js";

export function startKernelThread(onEnd: (cause: unknown) => void): Promise<Thread> {
  return startThread({ source, fallback: createHandler, onEnd });
}

/**
 * The thread that holds a kernel. Batches go through mailboxes and not as piscina's tasks,
 * which ties them to this very thread, and takes a third of the time for a round trip.
 */
export class KernelThread {
  readonly #ports = createPorts();
  readonly #memory = { batches: Mailbox.allocate(), answers: Mailbox.allocate() };
  readonly #batches = new Mailbox(this.#memory.batches, this.#ports.port1);
  readonly #answers = new Mailbox(this.#memory.answers, this.#ports.port1);
  readonly #onResults: (results: Results, isPart: boolean) => void;
  readonly #onFailure: (cause: unknown) => void;
  #thread: Thread | undefined;
  #unanswered = 0;
  #stopping: Promise<void> | undefined;

  constructor(onResults: (results: Results, isPart: boolean) => void, onFailure: (cause: unknown) => void) {
    this.#onResults = onResults;
    this.#onFailure = onFailure;
  }

  async start(getImage?: () => Promise<KernelImage>): Promise<void> {
    this.#thread = await startKernelThread((cause) => {
      if (!this.#stopping) this.#onFailure(cause);
    });
    const port = this.#ports.port2;
    const image = await getImage?.();
    const opening: Opening = { module: kernelModule(), image, mailboxes: { port, ...this.#memory } };
    await this.#thread.run(opening, image ? [port, image.memory] : [port]);
    this.#ports.port1.unref();
  }

  send(length: number, fill: (words: Float64Array, at: number) => void): void {
    this.#batches.send(length, fill);
    if (this.#unanswered++ > 0) return;
    // Only an engine with calls under way keeps the process alive.
    this.#ports.port1.ref();
    this.#answers.watch(this.#collect);
  }

  /** Call once for each run of results, when it has been read. */
  release(): void {
    this.#answers.release();
  }

  stop(): Promise<void> {
    this.#stopping ??= Promise.resolve(this.#thread?.stop());
    this.#ports.port1.close();
    this.#answers.interrupt();
    return this.#stopping;
  }

  readonly #collect = (): void => {
    if (this.#stopping) return;
    while (this.#answers.hasMessage) {
      const words = this.#answers.take();
      const isPart = words.at(-1) === Ending.Part;
      if (!isPart) this.#unanswered--;
      const note = words.at(-1) === Ending.Note ? (this.#answers.takeEnclosure() as Note) : undefined;
      this.#onResults(new Results(words, 0, words.length - 1, note), isPart);
    }
    if (this.#unanswered > 0) this.#answers.watch(this.#collect);
    else this.#ports.port1.unref();
  };
}
