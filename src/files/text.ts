import { once } from "node:events";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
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
  return new InputError({ file }, `cannot read the file: ${cause}`, { cause: error });
}

export function tooLarge(file: string, maxMiB: number): InputError {
  return new InputError({ file }, `the file is over the limit of ${maxMiB} MiB`);
}

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);
/** Only a text that repeats one line over and over packs this well. */
const MAX_GZIP_RATIO = 200;
const ANY_RATIO_CHARS = 8 * 2 ** 20;

/** A file's text in pieces: UTF-8, unless a byte order mark says UTF-16. It may be gzipped. */
export async function* streamText(file: string, maxMiB = Infinity): AsyncGenerator<string, void> {
  const maxLength = maxMiB * 2 ** 20;
  const stats = await stat(file).catch(() => undefined);
  if (stats?.isFile() && stats.size > maxLength) throw tooLarge(file, maxMiB);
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
    // A pipe has no size to ask for, and a gzipped file has another.
    let length = 0;
    for await (const piece of text as AsyncIterable<string>) {
      length += piece.length;
      if (length > maxLength) throw tooLarge(file, maxMiB);
      if (length > ANY_RATIO_CHARS && unpacking.some(({ bytesWritten }) => length > MAX_GZIP_RATIO * bytesWritten)) {
        const problem = `the gzip file unpacks to over the limit of ${MAX_GZIP_RATIO} times its size`;
        throw new InputError({ file }, `${problem}; if that is right, unpack it first`);
      }
      yield piece;
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code?.startsWith("Z_")) throw new InputError({ file }, `the gzip file is damaged or cut short: ${message}`);
    throw unreadable(file, error as NodeJS.ErrnoException);
  } finally {
    bytes.destroy();
  }
}

export async function readText(file: string, maxMiB: number): Promise<string> {
  let text = "";
  for await (const piece of streamText(file, maxMiB)) text += piece;
  const fault = text.search(UNDECODED);
  if (fault >= 0) throw new InputError({ file, line: 1 + countLineBreaks(text.slice(0, fault)) }, UNDECODED_PROBLEM);
  return text;
}

export const LINE_BREAK = /\r\n|\n|\r/g;

export function countLineBreaks(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}
