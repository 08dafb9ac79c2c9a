// Where a snapshot is encoded: for an engine on a worker, in a thread of its own.
import { FairlotError } from "../errors.js";
import type { Outcome, ReadResult } from "../kernel/channel.js";
import { record } from "../kernel/recording.js";
import type { Results } from "../kernel/results.js";
import { WorkerChannel } from "../kernel/worker-channel.js";
import { type Thread, startThread } from "../platform.js";
import type { KernelLink } from "./link.js";
import { type Encoder, type EncoderReply, type EncoderTask, handlerOf } from "./snapshot-encoder.js";
import { sealSnapshot } from "./snapshot-format.js";

/** To encode a dump of fewer words holds the caller up for no longer than to start a thread. */
const LEAST_WORDS_FOR_A_THREAD = 1 << 12;

export interface SnapshotSteps<Link, Context, Dump> {
  /** Sends the command. */
  dump: <T>(read: ReadResult<T>) => Outcome<T>;
  /** Runs as the result is read. */
  context: () => Context;
  encoder: Encoder<Link, Context, Dump>;
  /** The source of a program whose default export is the encoder's handler. */
  source: string;
}

export function takeSnapshot<Link extends KernelLink, Context, Dump>(
  link: Link,
  { dump, context, encoder, source }: SnapshotSteps<Link, Context, Dump>,
): Outcome<Uint8Array> {
  const encodeHere = (results: Results): Uint8Array =>
    sealSnapshot(encoder.toState(context(), encoder.readDump(results, link)));
  const { channel } = link;
  if (!(channel instanceof WorkerChannel)) return dump(encodeHere);
  const dumped = dump((results) =>
    results.wordsLeft < LEAST_WORDS_FOR_A_THREAD
      ? encodeHere(results)
      : { context: context(), recording: record(results, link) },
  );
  return channel.followUp(dumped, (made) => ("recording" in made ? encodeOnThread(made, encoder, source) : made));
}

/** The thread ends with its task, which gives back the memory at once. */
async function encodeOnThread<Context, Dump>(
  task: EncoderTask<Context>,
  encoder: Encoder<never, Context, Dump>,
  source: string,
): Promise<Uint8Array> {
  let thread: Thread | undefined;
  const reply = await new Promise<unknown>((resolve, reject) => {
    startThread({ source, fallback: () => handlerOf(encoder), onEnd: reject })
      .then((started) => (thread = started).run(task))
      .then(resolve, reject);
  })
    .catch((cause: unknown) => {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new FairlotError("UNAVAILABLE", `the snapshot could not be encoded (${reason}); try again`, { cause });
    })
    .finally(() => thread?.stop());
  return bytesIn(reply as EncoderReply);
}

function bytesIn(reply: EncoderReply): Uint8Array {
  if ("bytes" in reply) return reply.bytes;
  throw new FairlotError(reply.code, reply.message, { figures: reply.figures });
}
