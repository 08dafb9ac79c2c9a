import type { Thread } from "./thread.js";

export type Reply = { result: unknown } | { error: unknown };

/** The part of a worker that Node's and the web's have in common. Only a process can be kept alive. */
interface Worker {
  postMessage(task: unknown, transferList: never): void;
  terminate(): unknown;
  ref?(): void;
  unref?(): void;
}

/** A program's source, with the loop that answers each message at `port`, an expression. */
export function serving(source: string, port: string): string {
  return `${source};
    ((port) => port.addEventListener("message", ({ data }) => {
      try {
        port.postMessage({ result: data === null ? null : program.default(data) });
      } catch (error) {
        port.postMessage({ error });
      }
    }))(${port});`;
}

/** Tasks as messages to a worker that is `serving`. It answers the task `null` itself, to show that it runs. */
export class MessagingThread implements Thread {
  readonly #waiting: { resolve: (result: unknown) => void; reject: (error: unknown) => void }[] = [];
  #end: Error | undefined;

  constructor(private readonly worker: Worker) {
    worker.unref?.();
  }

  run(task: unknown, transferList: object[] = []): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#end) throw this.#end;
      this.worker.postMessage(task, transferList as never);
      if (this.#waiting.push({ resolve, reject }) === 1) this.worker.ref?.();
    });
  }

  async stop(): Promise<void> {
    this.fail(new Error("its worker thread was stopped"));
    this.worker.ref?.();
    await this.worker.terminate();
  }

  receive(reply: Reply): void {
    const task = this.#waiting.shift();
    if (this.#waiting.length === 0 && !this.#end) this.worker.unref?.();
    if ("error" in reply) task?.reject(reply.error);
    else task?.resolve(reply.result);
  }

  fail(cause: Error): void {
    this.#end ??= cause;
    for (const { reject } of this.#waiting.splice(0)) reject(cause);
  }
}
