// A Web Worker, or the calling thread where there is none or a content security policy forbids it.
import { MessagingThread, type Reply, serving } from "./messaging.js";
import type { Handler, StartThread, Thread, ThreadOptions } from "./thread.js";

/** Node's types leave it to the DOM library. */
declare const Worker: new (
  url: string,
  options: { type: "module"; name: string },
) => {
  onmessage: (event: { data: Reply }) => void;
  onmessageerror: () => void;
  onerror: (event: { message?: string; preventDefault(): void }) => void;
  postMessage(task: unknown, transferList: object[]): void;
  terminate(): void;
};

export const startThread: StartThread = async (options) => {
  // Deno's Web Workers would keep an idle process alive.
  const worker = "Deno" in globalThis ? undefined : await startWorker(options).catch(() => undefined);
  return worker ?? inCallingThread(options.fallback());
};

/** A worker that is forbidden says so only later, so this waits for its first answer. */
async function startWorker({ source, onEnd }: ThreadOptions): Promise<Thread> {
  const url = URL.createObjectURL(new Blob([serving(source, "self")], { type: "text/javascript" }));
  try {
    const worker = new Worker(url, { type: "module", name: "fairlot" });
    let hasStarted = false;
    const end = (message = "its worker thread died"): void => {
      const cause = new Error(message);
      thread.fail(cause);
      worker.terminate();
      if (hasStarted) onEnd(cause);
    };
    worker.onmessage = ({ data }) => thread.receive(data);
    worker.onmessageerror = () => end("a message from its worker thread could not be read");
    worker.onerror = (event) => {
      event.preventDefault();
      end(event.message);
    };
    const thread = new MessagingThread(worker);
    await thread.run(null);
    hasStarted = true;
    return thread;
  } finally {
    URL.revokeObjectURL(url);
  }
}

function inCallingThread(handler: Handler | undefined): Thread {
  return {
    run: (task) =>
      Promise.resolve().then(() => {
        if (!handler) throw new Error("its thread was stopped");
        return handler(task as never);
      }),
    stop: () => Promise.resolve((handler = undefined)),
  };
}
