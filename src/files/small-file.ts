// Files that are read at once and without waiting, such as a token or a certificate.
import { decodeBuffer } from "encoding-sniffer";
import { MAX_SMALL_MIB, readIfAtMost } from "../system/bounded-read.js";
import { ENCODING } from "./decode.js";
import { InputError } from "./input-error.js";
import { LINE_BREAK, tooLarge, unreadable } from "./text.js";

export function readBytes(file: string, maxMiB: number): Buffer {
  let bytes: Buffer | undefined;
  try {
    bytes = readIfAtMost(file, maxMiB);
  } catch (error) {
    throw unreadable(file, error as NodeJS.ErrnoException);
  }
  if (bytes === undefined) throw tooLarge(file, maxMiB);
  return bytes;
}

export function readSmallText(file: string): string {
  return decodeBuffer(readBytes(file, MAX_SMALL_MIB), ENCODING);
}

/** Those that are not blank, without the space around them. */
export function filledLinesOf(text: string): string[] {
  return text.split(LINE_BREAK).flatMap((line) => line.trim() || []);
}

/** No message quotes it, since it is a secret. */
export function onlyLineOf(file: string, text: string): string {
  const [line, second] = filledLinesOf(text);
  if (line === undefined) throw new InputError({ file }, "the file is empty");
  if (second !== undefined) throw new InputError({ file }, "it must hold one line, and nothing else");
  return line;
}
