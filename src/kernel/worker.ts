// The worker thread's side: it moves words into the kernel and out of it, and knows nothing else.
import { Piscina } from "piscina";
import { KernelInstance } from "./instance.js";

let kernel: KernelInstance | undefined;

/** The first task is the module. A thread that replaces a dead one never gets it, and so cannot answer wrongly. */
export default function handle(task: WebAssembly.Module | ArrayBuffer): unknown {
  if (!(task instanceof ArrayBuffer)) {
    kernel = new KernelInstance(task);
    return undefined;
  }
  if (!kernel) throw new Error("the worker thread died");
  const batch = new Float64Array(task);
  const at = kernel.reserve(batch.length);
  kernel.words.set(batch, at);
  const length = kernel.run();
  const { resultsAt } = kernel;
  return Piscina.move(kernel.words.slice(resultsAt, resultsAt + length).buffer);
}
