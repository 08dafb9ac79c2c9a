// Files that hold a token or a password.
import { statSync } from "node:fs";
import { MAX_SMALL_MIB } from "../system/bounded-read.js";
import { InputError } from "./input-error.js";
import { onlyLineOf } from "./small-file.js";
import { readText, unreadable } from "./text.js";

/** The permission bits that a secret's file must not have. */
export const GROUP_AND_OTHERS = 0o077;
export const OTHERS = 0o007;

export function isOpenTo(file: string, bits: number): boolean {
  try {
    return (statSync(file).mode & bits) !== 0;
  } catch (error) {
    throw unreadable(file, error as NodeJS.ErrnoException);
  }
}

export function checkPrivate(file: string, bits: number): void {
  if (isOpenTo(file, bits))
    throw new InputError({ file }, "it holds a secret, but is open to other users; chmod 600 it");
}

/** Without the space around it. */
export async function readSecret(file: string, bits: number): Promise<string> {
  checkPrivate(file, bits);
  return onlyLineOf(file, await readText(file, MAX_SMALL_MIB));
}
