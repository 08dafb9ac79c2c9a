/** The default export of a thread's program. Tasks, results and errors are cloned, so an error loses its class. */
export type Handler = (task: never) => unknown;

/** One thread that stays, since state may live in it. It keeps the process alive only while it has a task. */
export interface Thread {
  /** Tasks are run one at a time, in order. */
  run(task: unknown, transferList?: object[]): Promise<unknown>;
  stop(): Promise<void>;
}

export interface ThreadOptions {
  /** From `#programs/NAME`. It is a script that leaves the program's exports in a variable, `program`. */
  source: string;
  /** The same program, for the calling thread where no other can be started. */
  fallback: () => Handler;
  /** Called if the thread dies, and perhaps after `stop`. */
  onEnd: (cause: unknown) => void;
}

export type StartThread = (options: ThreadOptions) => Promise<Thread>;
