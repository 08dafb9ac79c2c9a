import type { KernelImage, KernelInstance } from "./instance.js";

/** A batch of one of these words is for the runner, and not for the kernel, whose opcodes are not negative. */
export const Signal = {
  /** Later batches run on a copy. */
  Rehearse: -1,
  /** The copy is dropped. */
  Resume: -2,
  /** The answer's note has an image of the kernel. */
  TakeImage: -3,
};

/** What an answer has in the place of results. */
export interface Note {
  /** Or else why there is none. */
  image?: KernelImage | string;
  /** Why the copy that was to run the batch has failed. The kernel itself is sound. */
  failure?: string;
}

const NO_WORDS = new Float64Array(0);

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs batches on a kernel or on a copy of it. It is the same in every thread. */
export class KernelRunner {
  /** The one that has the batch and its results. */
  kernel: KernelInstance;
  readonly #original: KernelInstance;
  #loneWordAt: number | undefined;
  #note: Note | undefined;
  /** What ended the present rehearsal early. */
  #failure: Note | undefined;
  /** Takes the rest of a failed rehearsal, for which the original may have no room either. */
  #unrun = NO_WORDS;

  constructor(kernel: KernelInstance) {
    this.kernel = this.#original = kernel;
  }

  /** Where a batch is put. Read it after `reserve`. */
  get inbox(): Float64Array {
    return this.#failure ? this.#unrun : this.kernel.words;
  }

  /** Where in `inbox` to put a batch of that length. */
  reserve(length: number): number {
    const at = this.#makeRoom(length);
    this.#loneWordAt = length === 1 ? at : undefined;
    return at;
  }

  /** As `KernelInstance.run`. */
  run(onPart: (length: number) => void): number {
    const word = this.#loneWordAt === undefined ? 0 : (this.inbox[this.#loneWordAt] ?? 0);
    if (word < 0) return this.#obey(word);
    if (this.kernel === this.#original && !this.#failure) return this.kernel.run(onPart);
    try {
      if (!this.#failure) return this.kernel.run(onPart);
    } catch (error) {
      this.#giveUp(error);
    }
    this.#note = this.#failure;
    return 0;
  }

  /** That of the latest batch, if it has one. */
  takeNote(): Note | undefined {
    const note = this.#note;
    this.#note = undefined;
    return note;
  }

  /** Work for when no batch is waiting. Returns whether there is more. */
  prepareMemory(): boolean {
    return this.kernel === this.#original && this.kernel.prepareMemory();
  }

  #makeRoom(length: number): number {
    try {
      if (!this.#failure) return this.kernel.reserve(length);
    } catch (error) {
      if (this.kernel === this.#original) throw error;
      this.#giveUp(error);
    }
    this.#unrun = new Float64Array(length);
    return 0;
  }

  /** Returns the length of the results, of which there are none. */
  #obey(signal: number): 0 {
    this.kernel = this.#original;
    this.#failure = undefined;
    this.#unrun = NO_WORDS;
    try {
      if (signal === Signal.Rehearse) this.kernel = this.#original.copy();
      if (signal === Signal.TakeImage) this.#note = { image: this.#original.takeImage() };
    } catch (error) {
      if (signal === Signal.Rehearse) this.#giveUp(error);
      else this.#note = { image: messageOf(error) };
    }
    return 0;
  }

  #giveUp(error: unknown): void {
    this.kernel = this.#original;
    this.#failure = { failure: messageOf(error) };
  }
}
