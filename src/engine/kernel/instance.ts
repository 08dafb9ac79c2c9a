import { readKernel } from "#libraries/kernel";
import { FairlotError } from "../errors.js";
import { copyMemory } from "./copy-memory.js";

interface KernelExports {
  memory: WebAssembly.Memory;
  reserve(words: number): number;
  run(): number;
  results(): number;
  prepareMemory(): number;
}

/** All of a kernel's state between two batches. */
export interface KernelImage {
  memory: ArrayBuffer;
  globals: (number | bigint)[];
}

const PAGE_BYTES = 2 ** 16;
const WORD_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** The 1 GiB that is the most the kernel can ask for at once. */
const LARGEST_BLOCK_PAGES = 2 ** 14;
/** How AssemblyScript's runtime refuses a larger block. */
const TOO_LARGE = ["Allocation too large", "Invalid length"];

let compiled: WebAssembly.Module | undefined;

/** Compiled once. Engines share its code, across threads too, and so all gain as it is optimised. */
export function kernelModule(): WebAssembly.Module {
  return (compiled ??= new WebAssembly.Module(readKernel()));
}

/** scripts/export-globals.mjs exports those that can change. */
function globalsOf(exports: KernelExports): { value: number | bigint }[] {
  return Object.values(exports).filter((each) => each instanceof WebAssembly.Global);
}

function load(exports: KernelExports, image: KernelImage): void {
  const { memory } = exports;
  memory.grow((image.memory.byteLength - memory.buffer.byteLength) / PAGE_BYTES);
  copyMemory(image.memory, memory.buffer);
  globalsOf(exports).forEach((global, index) => (global.value = image.globals[index] ?? 0));
}

/** A kernel's thread makes so little garbage that the collector might never get to it. */
export function discard({ memory }: KernelImage): void {
  if (memory.resizable) memory.resize(0);
}

/** One kernel, with a memory of its own. */
export class KernelInstance {
  readonly #module: WebAssembly.Module;
  readonly #exports: KernelExports;
  #words: Float64Array;
  #onPart: ((length: number) => void) | undefined;

  constructor(module: WebAssembly.Module, image?: KernelImage) {
    this.#module = module;
    const abort = (message: number, file: number, line: number): never => {
      if (TOO_LARGE.includes(this.#readString(message))) {
        throw new Error("the kernel is out of memory, since a list or a result would take more than 1 GiB");
      }
      throw new Error(`a check failed at ${this.#readString(file)}:${line}`);
    };
    const imports = { env: { abort }, parts: { deliverPart: (length: number) => this.#onPart?.(length) } };
    try {
      this.#exports = new WebAssembly.Instance(module, imports).exports as unknown as KernelExports;
      if (image) load(this.#exports, image);
    } catch (cause) {
      const mend = "close engines that are not needed, or lift the limit on virtual memory (ulimit -v)";
      throw new FairlotError("ENGINE_FAILED", `there is no memory for a new kernel; ${mend}`, { cause });
    }
    this.#words = new Float64Array(this.#exports.memory.buffer);
  }

  copy(): KernelInstance {
    return new KernelInstance(this.#module, { memory: this.#exports.memory.buffer, globals: this.#readGlobals() });
  }

  /** For another thread. Its memory is resizable so that `discard` can free it. */
  takeImage(): KernelImage {
    const { buffer } = this.#exports.memory;
    const memory = new ArrayBuffer(buffer.byteLength, { maxByteLength: buffer.byteLength });
    copyMemory(buffer, memory);
    return { memory, globals: this.#readGlobals() };
  }

  /** The whole memory. A view does not outlast the next call, which may grow it. */
  get words(): Float64Array {
    if (this.#words.length === 0) this.#words = new Float64Array(this.#exports.memory.buffer);
    return this.#words;
  }

  /** Where in `words` the results of the latest batch start. */
  get resultsAt(): number {
    return (this.#exports.results() >>> 0) / WORD_BYTES;
  }

  /** Where in `words` to put a batch of that length. */
  reserve(length: number): number {
    try {
      return (this.#exports.reserve(length) >>> 0) / WORD_BYTES;
    } catch (trap) {
      throw this.#explain(trap);
    }
  }

  /** Runs the batch, and returns the length of its results. An earlier part of them is at `resultsAt` during `onPart`. */
  run(onPart: (length: number) => void): number {
    this.#onPart = onPart;
    try {
      return this.#exports.run();
    } catch (trap) {
      throw this.#explain(trap);
    } finally {
      // It may refer to a large result.
      this.#onPart = undefined;
    }
  }

  /** Work for when no batch is waiting. Returns whether there is more. */
  prepareMemory(): boolean {
    try {
      return this.#exports.prepareMemory() !== 0;
    } catch (trap) {
      throw this.#explain(trap);
    }
  }

  #readGlobals(): KernelImage["globals"] {
    return globalsOf(this.#exports).map(({ value }) => value);
  }

  /** Running out of memory is a trap like any other, and the ceiling may be below 4 GiB. So this tries to grow. */
  #explain(trap: unknown): unknown {
    if (!(trap instanceof WebAssembly.RuntimeError)) return trap;
    const { memory } = this.#exports;
    const mebibytes = Math.round(memory.buffer.byteLength / 2 ** 20);
    try {
      memory.grow(LARGEST_BLOCK_PAGES);
      return trap;
    } catch {
      return new Error(`the kernel is out of memory at ${mebibytes} MiB`, { cause: trap });
    }
  }

  /** AssemblyScript keeps a string as UTF-16, after its length in bytes. */
  #readString(address: number): string {
    if (address === 0) return "?";
    const { buffer } = this.#exports.memory;
    const length = new DataView(buffer).getUint32(address - 4, true);
    return new TextDecoder("utf-16le").decode(new Uint8Array(buffer, address, length));
  }
}
