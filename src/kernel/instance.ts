import { readFileSync } from "node:fs";

interface KernelExports {
  memory: WebAssembly.Memory;
  reserve(words: number): number;
  run(): number;
  results(): number;
  collect(): number;
  prepareMemory(): number;
}

const WORD_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** Running out of memory is a trap like any other, so it is told by how near the memory is to its ceiling of 4 GiB. */
const NEARLY_FULL_BYTES = 3 * 2 ** 30;

let compiled: WebAssembly.Module | undefined;

/** Compiled once. Engines share its code, across threads too, and so all gain as it is optimised. */
export function kernelModule(): WebAssembly.Module {
  return (compiled ??= new WebAssembly.Module(readFileSync(new URL("kernel.wasm", import.meta.url))));
}

/** One kernel, with a memory of its own. */
export class KernelInstance {
  readonly #exports: KernelExports;
  #words: Float64Array;

  constructor(module: WebAssembly.Module) {
    const abort = (_message: number, file: number, line: number): never => {
      throw new Error(`a check failed at ${this.#readString(file)}:${line}`);
    };
    this.#exports = new WebAssembly.Instance(module, { env: { abort } }).exports as unknown as KernelExports;
    this.#words = new Float64Array(this.#exports.memory.buffer);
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

  /** Runs the batch, and returns the length of its results. */
  run(): number {
    try {
      return this.#exports.run();
    } catch (trap) {
      throw this.#explain(trap);
    }
  }

  /** Work for when no batch is waiting. Returns whether there is more. */
  prepareMemory(): boolean {
    return this.#exports.prepareMemory() !== 0;
  }

  /** Collects the kernel's garbage, and returns the bytes that are live. */
  liveBytes(): number {
    return this.#exports.collect() >>> 0;
  }

  #explain(trap: unknown): unknown {
    const bytes = this.#exports.memory.buffer.byteLength;
    if (bytes < NEARLY_FULL_BYTES) return trap;
    return new Error(`the kernel is out of memory at ${Math.round(bytes / 2 ** 20)} MiB`, { cause: trap });
  }

  /** AssemblyScript keeps a string as UTF-16, after its length in bytes. */
  #readString(address: number): string {
    const memory = Buffer.from(this.#exports.memory.buffer);
    return address === 0 ? "?" : memory.toString("utf16le", address, address + memory.readUInt32LE(address - 4));
  }
}
