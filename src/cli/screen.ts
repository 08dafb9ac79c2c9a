import { printable } from "./terminal.js";

const CLEAR_LINE = "\r\u001b[K";

/** Standard error while a command works: plain lines, and on a terminal a status line that stays below them. */
export class Screen {
  readonly isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  readonly #warned = new Set<string>();
  #status = "";

  readonly tell = (line: string): void => {
    process.stderr.write(`${this.#status && CLEAR_LINE}${printable(line)}\n${this.#status}`);
  };

  warn({ message }: { message: string }): void {
    if (!this.#warned.has(message)) this.tell(`warning: ${message}`);
    this.#warned.add(message);
  }

  /** An empty one takes the line away. */
  showStatus(text: string): void {
    // A line that wraps cannot be redrawn.
    const status = text.slice(0, (process.stderr.columns || 80) - 1);
    if (!this.isLive || status === this.#status) return;
    process.stderr.write(`${CLEAR_LINE}${(this.#status = status)}`);
  }
}
