import { type MessagePort, receiveNow } from "../platform.js";

const MOST_WAITING = 1024;
const WORDS = 1 << 17;

/** The last word of an answer. */
export enum Ending {
  Batch,
  Part,
  /** It ends a batch, whose note is enclosed. */
  Note,
}

/** Something other than words that goes with a message. */
export interface Enclosure {
  value: unknown;
  transferList: ArrayBuffer[];
}

/** The header's cells. After them comes a Label for each message that can be waiting. */
enum Cell {
  Sent,
  Released,
  Count,
}

enum Label {
  Number,
  Start,
  End,
  Count,
}

const HEADER_CELLS = Cell.Count + Label.Count * MOST_WAITING;
const HEADER_BYTES = HEADER_CELLS * Int32Array.BYTES_PER_ELEMENT;

function labelOf(number: number): number {
  return Cell.Count + Label.Count * (number & (MOST_WAITING - 1));
}

/**
 * Runs of words from one thread to another, in order. They go through shared memory, which spares the serialising
 * and allocating of a posted message; only one that finds no room there goes over the port.
 */
export class Mailbox {
  readonly #header: Int32Array;
  readonly #words: Float64Array;
  readonly #port: MessagePort;
  /** The messages that this side has sent or taken, whichever it does. It wraps around. */
  #count = 0;
  /** The sender fills the memory from its start, and begins again whenever all has been released. */
  #used = 0;

  static allocate(): SharedArrayBuffer {
    const memory = new SharedArrayBuffer(HEADER_BYTES + WORDS * Float64Array.BYTES_PER_ELEMENT);
    // Writing makes the system provide the pages now, and not during the first calls.
    return new Uint8Array(memory).fill(0).buffer;
  }

  constructor(memory: SharedArrayBuffer, port: MessagePort) {
    this.#header = new Int32Array(memory, 0, HEADER_CELLS);
    this.#words = new Float64Array(memory, HEADER_BYTES);
    this.#port = port;
  }

  get hasMessage(): boolean {
    return Atomics.load(this.#header, Cell.Sent) !== this.#count;
  }

  /** `fill` writes the message's words into an array, from a place on. */
  send(length: number, fill: (words: Float64Array, at: number) => void, enclosure?: Enclosure): void {
    const header = this.#header;
    const waiting = (this.#count - Atomics.load(header, Cell.Released)) | 0;
    if (waiting === 0) this.#used = 0;
    this.#count = (this.#count + 1) | 0;
    if (this.#used + length <= WORDS && waiting < MOST_WAITING) {
      const label = labelOf(this.#count);
      fill(this.#words, this.#used);
      header[label + Label.Number] = this.#count;
      header[label + Label.Start] = this.#used;
      header[label + Label.End] = this.#used += length;
    } else {
      const words = new Float64Array(length);
      fill(words, 0);
      // Not transferred: the first buffer that a thread gives away makes V8 drop all its code that uses typed arrays.
      this.#port.postMessage(words.buffer);
    }
    if (enclosure) this.#port.postMessage(enclosure.value, enclosure.transferList);
    Atomics.store(header, Cell.Sent, this.#count);
    Atomics.notify(header, Cell.Sent);
  }

  /** The next message. Its words may be overwritten once it has been released. */
  take(): Float64Array {
    const header = this.#header;
    const label = labelOf((this.#count = (this.#count + 1) | 0));
    return header[label + Label.Number] === this.#count
      ? this.#words.subarray(header[label + Label.Start], header[label + Label.End])
      : new Float64Array(receiveNow(this.#port) as ArrayBuffer);
  }

  /** Call after taking a message that has one. */
  takeEnclosure(): unknown {
    return receiveNow(this.#port);
  }

  /** Call once for each message taken. */
  release(): void {
    Atomics.add(this.#header, Cell.Released, 1);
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
