// The worker thread's side: it moves words into the kernel and out of it, and knows nothing else.
import { type MessagePort, onNextTurn } from "../platform.js";
import { type KernelImage, KernelInstance, discard } from "./instance.js";
import { type Enclosure, Ending, Mailbox } from "./mailbox.js";
import { KernelRunner, type Note } from "./runner.js";

/** The thread's first task. With mailboxes it then serves those until it is stopped; without, batches come as tasks. */
export interface Opening {
  module: WebAssembly.Module;
  image?: KernelImage | undefined;
  mailboxes?: { port: MessagePort; batches: SharedArrayBuffer; answers: SharedArrayBuffer };
}

export interface PostedAnswer {
  /** The last one ends the batch. */
  parts: Float64Array[];
  note: Note | undefined;
}

/** A trap leaves the kernel's state unknown. It ends the thread, and reaches the host as the thread's error. */
function serve(runner: KernelRunner, batches: Mailbox, answers: Mailbox): never {
  const answer = (length: number, ending: Ending, enclosure?: Enclosure): void => {
    const fill = (words: Float64Array, at: number): void => {
      const { resultsAt } = runner.kernel;
      words.set(runner.kernel.words.subarray(resultsAt, resultsAt + length), at);
      words[at + length] = ending;
    };
    answers.send(length + 1, fill, enclosure);
  };
  const answerPart = (length: number): void => answer(length, Ending.Part);
  for (;;) {
    for (let hasMore = true; hasMore && !batches.hasMessage;) hasMore = runner.prepareMemory();
    batches.wait();
    const batch = batches.take();
    const at = runner.reserve(batch.length);
    runner.inbox.set(batch, at);
    batches.release();
    const length = runner.run(answerPart);
    const note = runner.takeNote();
    if (note)
      answer(length, Ending.Note, {
        value: note,
        transferList: typeof note.image === "object" ? [note.image.memory] : [],
      });
    else answer(length, Ending.Batch);
  }
}

function runPosted(runner: KernelRunner, batch: Float64Array): PostedAnswer {
  const parts: Float64Array[] = [];
  const keep = (length: number): void => {
    const { resultsAt } = runner.kernel;
    parts.push(runner.kernel.words.slice(resultsAt, resultsAt + length));
  };
  const at = runner.reserve(batch.length);
  runner.inbox.set(batch, at);
  keep(runner.run(keep));
  return { parts, note: runner.takeNote() };
}

function open({ module, image, mailboxes }: Opening): KernelRunner {
  const runner = new KernelRunner(new KernelInstance(module, image));
  if (image) discard(image);
  if (mailboxes) {
    const { port, batches, answers } = mailboxes;
    onNextTurn(() => serve(runner, new Mailbox(batches, port), new Mailbox(answers, port)));
  }
  return runner;
}

export function createHandler(): (task: Opening | Float64Array) => PostedAnswer | undefined {
  let runner: KernelRunner | undefined;
  return (task) => {
    if ("module" in task) {
      runner = open(task);
      return undefined;
    }
    const current = runner;
    if (!current) throw new Error("the kernel is gone");
    // After a trap, the batches that are already on their way must not run.
    runner = undefined;
    const answer = runPosted(current, task);
    runner = current;
    return answer;
  };
}

export default createHandler();
