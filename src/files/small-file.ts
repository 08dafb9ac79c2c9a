// Files that are read at once and without waiting, such as a token or a certificate.
import { closeSync, openSync, readSync } from "node:fs";
import { decodeBuffer } from "encoding-sniffer";
import { InputError } from "./input-error.js";
import { LINE_BREAK, tooLarge, unreadable } from "./text.js";

export const MAX_SMALL_MIB = 1;

/** It counts while reading, since a pipe or a device has no size to ask for. */
export function readBytes(file: string, maxMiB: number): Buffer {
  const bytes = Buffer.allocUnsafe(maxMiB * 2 ** 20 + 1);
  let length = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    for (let count = -1; count !== 0 && length < bytes.length; length += count) {
      count = readSync(descriptor, bytes, length, bytes.length - length, null);
    }
  } catch (error) {
    throw unreadable(file, error as NodeJS.ErrnoException);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (length === bytes.length) throw tooLarge(file, maxMiB);
  return bytes.subarray(0, length);
}

/** UTF-8, unless a byte order mark says UTF-16. */
export function readSmallText(file: string): string {
  return decodeBuffer(readBytes(file, MAX_SMALL_MIB), { transportLayerEncodingLabel: "utf-8" });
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
