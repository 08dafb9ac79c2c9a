import type { OnReadOpts, Socket } from "node:net";
import type { Writable } from "node:stream";

const BUFFER_BYTES = 256 * 1024;
const HEAD_END = "\r\n\r\n";

/**
 * Copies a good answer's body of known length from its socket, through buffers that are used again. Node's HTTP client
 * allocates twice for each 64 KiB, which makes a large log several times as slow as `cat`. Other answers are left to it.
 */
export class BodyPump {
  /** Set once the head has come, if this takes the body. */
  outcome: Promise<"whole" | "broken" | "unwritable"> | undefined;
  readonly onread: OnReadOpts = {
    buffer: () => this.#free.pop() ?? Buffer.allocUnsafe(BUFFER_BYTES),
    callback: (length, buffer) => this.#take(buffer as Buffer, length),
  };
  readonly #free: Buffer[] = [];
  #socket!: Socket;
  #isAtHead = true;
  #unread = 0;
  #settle: (outcome: "whole" | "unwritable") => void = () => undefined;

  constructor(private readonly target: Writable) {}

  /** For each server that is tried. */
  attach(socket: Socket): void {
    this.#socket = socket;
    this.#isAtHead = true;
  }

  /** Returns whether to read on. */
  #take(buffer: Buffer, length: number): boolean {
    let bytes = buffer.subarray(0, length);
    if (!this.outcome) {
      const forClient = this.#isAtHead ? this.#begin(bytes) : length;
      this.#isAtHead = false;
      const wantsMore = this.#socket.push(Buffer.from(bytes.subarray(0, forClient)));
      bytes = bytes.subarray(forClient);
      if (bytes.length === 0) return (this.#free.push(buffer), wantsMore);
    }
    const isLast = (this.#unread -= bytes.length) <= 0;
    this.target.write(bytes, (failure) => {
      this.#free.push(buffer);
      if (failure || isLast) this.#settle(failure ? "unwritable" : "whole");
      else this.#socket.resume();
    });
    return false;
  }

  /** Returns how many of the first bytes are the HTTP client's. */
  #begin(bytes: Buffer): number {
    const end = bytes.indexOf(HEAD_END);
    const head = end < 0 ? "" : bytes.toString("latin1", 0, end);
    this.#unread = Number(/^HTTP\/1\.[01] 200 [^]*\r\ncontent-length: *(\d+)/i.exec(head)?.[1] ?? 0);
    if (this.#unread === 0) return bytes.length;
    this.outcome = new Promise((resolve) => {
      this.#settle = resolve;
      this.#socket.once("close", () => this.#unread > 0 && resolve("broken"));
    });
    return end + HEAD_END.length;
  }
}
