import { once } from "node:events";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { createGunzip } from "node:zlib";
import { DecodeStream } from "encoding-sniffer";
import { InputError } from "./input-error.js";

/** What decoding leaves of bytes in another encoding, or of a file that is not text. */
export const UNDECODED = /[\0\uFFFD]/;
export const UNDECODED_PROBLEM = "this is not UTF-8 text; save the file as plain text in UTF-8";

export function unreadable(file: string, error: NodeJS.ErrnoException): InputError {
  const cause = getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
  return new InputError({ file }, `cannot read the file: ${cause}`);
}

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

/** A file's text in pieces: UTF-8, unless a byte order mark says UTF-16. It may be gzipped. */
export async function* streamText(file: string): AsyncGenerator<string, void> {
  const bytes = createReadStream(file);
  try {
    await once(bytes, "readable");
    const start = bytes.read() as Buffer | null;
    if (start === null) return;
    bytes.unshift(start);
    const unpacking = start.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC) ? [createGunzip()] : [];
    const text = new DecodeStream({ transportLayerEncodingLabel: "utf-8" });
    // An error of any stage destroys the last, and so surfaces below rather than in the callback.
    pipeline([bytes, ...unpacking, text], () => undefined);
    yield* text as AsyncIterable<string>;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code?.startsWith("Z_")) throw new InputError({ file }, `the gzip file is damaged or cut short: ${message}`);
    throw unreadable(file, error as NodeJS.ErrnoException);
  } finally {
    bytes.destroy();
  }
}

/** A file's whole text. It counts while reading, since a pipe has no size to ask for. */
export async function readText(file: string, maxMiB: number): Promise<string> {
  let text = "";
  for await (const piece of streamText(file)) {
    text += piece;
    if (text.length > maxMiB * 2 ** 20) throw new InputError({ file }, `the file is over the limit of ${maxMiB} MiB`);
  }
  const fault = text.search(UNDECODED);
  if (fault >= 0) throw new InputError({ file, line: 1 + countLineBreaks(text.slice(0, fault)) }, UNDECODED_PROBLEM);
  return text;
}

export const LINE_BREAK = /\r\n|\n|\r/g;

export function countLineBreaks(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}
