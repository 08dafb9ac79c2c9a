import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";

const BOXES = 16;
const BOX_WORDS = 1 << 13;

/** The header's cells. After them comes, for each box, the number of its message and its length. */
enum Cell {
  Sent,
  Taken,
  Count,
}

const HEADER_CELLS = Cell.Count + 2 * BOXES;
const HEADER_BYTES = HEADER_CELLS * Int32Array.BYTES_PER_ELEMENT;

/**
 * Runs of words from one thread to another, in order. They go through shared memory, which spares the serialising
 * and allocating of a posted message; only one that is too long, or finds every box full, goes over the port.
 */
export class Mailbox {
  readonly #header: Int32Array;
  readonly #boxes: Float64Array;
  readonly #port: MessagePort;
  /** The messages that this side has sent or taken, whichever it does. It wraps around. */
  #count = 0;

  static allocate(): SharedArrayBuffer {
    return new SharedArrayBuffer(HEADER_BYTES + BOXES * BOX_WORDS * Float64Array.BYTES_PER_ELEMENT);
  }

  constructor(memory: SharedArrayBuffer, port: MessagePort) {
    this.#header = new Int32Array(memory, 0, HEADER_CELLS);
    this.#boxes = new Float64Array(memory, HEADER_BYTES);
    this.#port = port;
  }

  get hasMessage(): boolean {
    return Atomics.load(this.#header, Cell.Sent) !== this.#count;
  }

  /** `fill` writes the message's words into an array, from a place on. */
  send(length: number, fill: (words: Float64Array, at: number) => void): void {
    const header = this.#header;
    const box = this.#count & (BOXES - 1);
    const waiting = (this.#count - Atomics.load(header, Cell.Taken)) | 0;
    this.#count = (this.#count + 1) | 0;
    if (length <= BOX_WORDS && waiting < BOXES) {
      fill(this.#boxes, box * BOX_WORDS);
      header[Cell.Count + 2 * box] = this.#count;
      header[Cell.Count + 2 * box + 1] = length;
    } else {
      const words = new Float64Array(length);
      fill(words, 0);
      this.#port.postMessage(words.buffer, [words.buffer]);
    }
    Atomics.store(header, Cell.Sent, this.#count);
    Atomics.notify(header, Cell.Sent);
  }

  /** Hands the next message to `use`, which must copy it if it is `borrowed` and is to outlast the call. */
  take<T>(use: (words: Float64Array, borrowed: boolean) => T): T {
    const box = this.#count & (BOXES - 1);
    const start = box * BOX_WORDS;
    this.#count = (this.#count + 1) | 0;
    const value =
      this.#header[Cell.Count + 2 * box] === this.#count
        ? use(this.#boxes.subarray(start, start + (this.#header[Cell.Count + 2 * box + 1] ?? 0)), true)
        : use(new Float64Array(receiveMessageOnPort(this.#port)?.message as ArrayBuffer), false);
    Atomics.store(this.#header, Cell.Taken, this.#count);
    return value;
  }

  /** Blocks the thread until there is a message. */
  wait(): void {
    while (!this.hasMessage) Atomics.wait(this.#header, Cell.Sent, this.#count);
  }

  /** Calls back when there may be a message. This does not keep the process alive. */
  watch(onMessage: () => void): void {
    void Promise.resolve(Atomics.waitAsync(this.#header, Cell.Sent, this.#count).value).then(onMessage);
  }

  /** Ends a `watch` that no message will end. */
  interrupt(): void {
    Atomics.notify(this.#header, Cell.Sent);
  }
}
