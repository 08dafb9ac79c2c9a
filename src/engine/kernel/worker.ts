// The worker thread's side: it moves words into the kernel and out of it, and knows nothing else.
import { type MessagePort, onNextTurn } from "../platform.js";
import { KernelInstance } from "./instance.js";
import { Ending, Mailbox } from "./mailbox.js";

/** The thread's first task. With mailboxes it then serves those until it is stopped; without, batches come as tasks. */
export interface Opening {
  module: WebAssembly.Module;
  mailboxes?: { port: MessagePort; batches: SharedArrayBuffer; answers: SharedArrayBuffer };
}

/** A trap leaves the kernel's state unknown. It ends the thread, and reaches the host as the thread's error. */
function serve(kernel: KernelInstance, batches: Mailbox, answers: Mailbox): never {
  const answer = (length: number, ending: Ending): void =>
    answers.send(length + 1, (words, at) => {
      const { resultsAt } = kernel;
      words.set(kernel.words.subarray(resultsAt, resultsAt + length), at);
      words[at + length] = ending;
    });
  const answerPart = (length: number): void => answer(length, Ending.Part);
  for (;;) {
    for (let hasMore = true; hasMore && !batches.hasMessage;) hasMore = kernel.prepareMemory();
    batches.wait();
    const batch = batches.take();
    const at = kernel.reserve(batch.length);
    kernel.words.set(batch, at);
    batches.release();
    answer(kernel.run(answerPart), Ending.Batch);
  }
}

/** The parts of the results, of which the last ends the batch. */
function runPosted(kernel: KernelInstance, batch: Float64Array): Float64Array[] {
  const parts: Float64Array[] = [];
  const keep = (length: number): void => {
    const { resultsAt } = kernel;
    parts.push(kernel.words.slice(resultsAt, resultsAt + length));
  };
  const at = kernel.reserve(batch.length);
  kernel.words.set(batch, at);
  keep(kernel.run(keep));
  return parts;
}

function open({ module, mailboxes }: Opening): KernelInstance {
  const kernel = new KernelInstance(module);
  if (mailboxes) {
    const { port, batches, answers } = mailboxes;
    onNextTurn(() => serve(kernel, new Mailbox(batches, port), new Mailbox(answers, port)));
  }
  return kernel;
}

export function createHandler(): (task: Opening | Float64Array) => Float64Array[] | undefined {
  let kernel: KernelInstance | undefined;
  return (task) => {
    if ("module" in task) {
      kernel = open(task);
      return undefined;
    }
    const current = kernel;
    if (!current) throw new Error("the kernel is gone");
    // After a trap, the batches that are already on their way must not run.
    kernel = undefined;
    const parts = runPosted(current, task);
    kernel = current;
    return parts;
  };
}

export default createHandler();
