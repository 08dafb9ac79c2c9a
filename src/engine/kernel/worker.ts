// The worker thread's side: it moves words into the kernel and out of it, and knows nothing else.
import { type MessagePort, setImmediate } from "../platform.js";
import { KernelInstance } from "./instance.js";
import { Ending, Mailbox } from "./mailbox.js";

/** The thread's one task. After it, the thread serves its mailboxes until it is stopped. */
export interface Opening {
  module: WebAssembly.Module;
  port: MessagePort;
  batches: SharedArrayBuffer;
  answers: SharedArrayBuffer;
}

/** A trap leaves the kernel's state unknown. It ends the thread, and reaches the host as the pool's error. */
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

export default function open({ module, port, batches, answers }: Opening): void {
  const kernel = new KernelInstance(module);
  setImmediate(serve, kernel, new Mailbox(batches, port), new Mailbox(answers, port));
}
