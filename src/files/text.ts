import { once } from "node:events";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { createGunzip } from "node:zlib";
import { decode, NOT_TEXT, NOT_TEXT_PROBLEM } from "./decode.js";
import { InputError } from "./input-error.js";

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

/** A file's text in pieces. It may be gzipped. */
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
    const gunzip = start.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC) ? createGunzip() : undefined;
    // An error of either stage destroys the last, and so surfaces below rather than in the callback.
    const plain = gunzip ? pipeline(bytes, gunzip, () => undefined) : bytes;
    // A pipe has no size to ask for, and a gzipped file has another.
    let length = 0;
    for await (const piece of decode(plain)) {
      length += piece.length;
      if (length > maxLength) throw tooLarge(file, maxMiB);
      if (gunzip && length > Math.max(ANY_RATIO_CHARS, MAX_GZIP_RATIO * gunzip.bytesWritten)) {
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
  const fault = text.indexOf(NOT_TEXT);
  if (fault >= 0) throw new InputError({ file, line: 1 + countLineBreaks(text.slice(0, fault)) }, NOT_TEXT_PROBLEM);
  return text;
}

export const LINE_BREAK = /\r\n|\n|\r/g;

export function countLineBreaks(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}
