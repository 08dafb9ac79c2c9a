// For a bundle that runs in Node, and for Deno and Bun. Deno's Web Workers would keep an idle process alive.
import { MessagingThread, type Reply, serving } from "./messaging.js";
import type { StartThread } from "./thread.js";

export const startThread: StartThread = async ({ source, onEnd }) => {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const script = serving(source, 'process.getBuiltinModule("node:worker_threads").parentPort');
  // The program's own flags, such as --input-type, would be applied to the script.
  const worker = new Worker(script, { eval: true, execArgv: [] });
  const end = (cause: Error): void => {
    thread.fail(cause);
    onEnd(cause);
  };
  worker.on("message", (reply: Reply) => thread.receive(reply));
  worker.on("error", end).on("messageerror", end);
  worker.on("exit", () => end(new Error("its worker thread died")));
  const thread = new MessagingThread(worker);
  return Promise.resolve(thread);
};
