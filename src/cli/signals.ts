import { closeSync } from "node:fs";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { SIGNAL_BASE } from "../system/session.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** One Ctrl-C arrives twice if a parent such as `npx` passes it on. */
const ECHO_MS = 300;

/** From its making on, signals no longer end the process, so that a command can stop its tasks first. */
export class Interruption {
  /** The first one. Later ones do not end the process either, since leaving early would leave tasks behind. */
  signal: NodeJS.Signals | undefined;
  readonly happened: Promise<void>;
  #note!: (signal: NodeJS.Signals) => void;

  /** `onRepeat` is called for each Ctrl-C that follows the first signal. */
  constructor(onRepeat?: () => void) {
    let firstAt: number | undefined;
    this.happened = new Promise((resolve) => {
      this.#note = (signal) => {
        this.signal ??= signal;
        firstAt ??= performance.now();
        if (signal === "SIGINT" && performance.now() - firstAt > ECHO_MS) onRepeat?.();
        resolve();
      };
    });
    for (const signal of SIGNALS) process.on(signal, this.#note);
    // Node resets its terminals as it exits, and aborts if one has hung up but is still open.
    const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
    process.once("exit", () => {
      for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
    });
  }

  /** The exit status that a shell would give. */
  get status(): number | undefined {
    return this.signal && SIGNAL_BASE + constants.signals[this.signal];
  }

  close(): void {
    for (const signal of SIGNALS) process.off(signal, this.#note);
  }
}
