// The work of a snapshot, from the kernel's dump to the bytes. It runs in either thread.
import { type ErrorCode, FairlotError, type Figures } from "../errors.js";
import { type Recording, readRecording } from "../kernel/recording.js";
import type { Results } from "../kernel/results.js";
import { sealSnapshot } from "./snapshot-format.js";

/** What a snapshot has beside the kernel's dump. It is plain data. */
export interface SnapshotContext<Settings> {
  time: number;
  settings: Settings;
  skippedIds: number;
}

export interface Encoder<Link, Context, Dump> {
  readDump: (results: Results, link: Link) => Dump;
  toState: (context: Context, dump: Dump) => object;
}

export interface EncoderTask<Context> {
  context: Context;
  recording: Recording;
}

/** An error would lose its class and its code on the way. */
export type EncoderReply = { bytes: Uint8Array } | { code: ErrorCode; message: string; figures: Figures };

export function handlerOf<Context, Dump>(
  encoder: Encoder<never, Context, Dump>,
): (task: EncoderTask<Context>) => EncoderReply {
  return ({ context, recording }) => {
    try {
      return { bytes: sealSnapshot(encoder.toState(context, readRecording(recording, encoder.readDump))) };
    } catch (error) {
      if (!(error instanceof FairlotError)) throw error;
      return { code: error.code, message: error.message, figures: error.figures };
    }
  };
}
