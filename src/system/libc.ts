// For the calls of the C library that Node does not have.
import { createRequire } from "node:module";
import { getSystemErrorName } from "node:util";
import type * as Koffi from "koffi";
import { FairlotError } from "../engine/errors.js";

let loaded: { koffi: typeof Koffi; library: ReturnType<typeof Koffi.load> } | undefined;

/** A C function, bound on first use. If it returns -1, it throws an error with a `code`, as Node's own calls do. */
export function cFunction(prototype: string): (...args: unknown[]) => number {
  let call: ((...args: unknown[]) => unknown) | undefined;
  return (...args) => {
    const returned = Number((call ??= libc().library.func(prototype))(...args));
    if (returned === -1) throw systemError(libc().koffi.errno(), /\w+(?=\()/.exec(prototype)?.[0] ?? "");
    return returned;
  };
}

/** Whether this C library has a function of that name. */
export function hasCFunction(name: string): boolean {
  const { library } = libc();
  try {
    library.func(`void ${name}()`);
    return true;
  } catch {
    return false;
  }
}

export function systemError(errno: number, call: string): Error {
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(`${code}: ${call} failed`), { code });
}

export function addressOf(buffer: Buffer): bigint {
  return libc().koffi.address(buffer);
}

function libc(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  if (process.platform === "win32") {
    throw new FairlotError("UNSUPPORTED", "running tasks needs Linux or macOS; on Windows, use WSL");
  }
  try {
    const koffi = createRequire(import.meta.url)("koffi") as typeof Koffi;
    return (loaded = { koffi, library: koffi.load(null) });
  } catch (cause) {
    const message = "running tasks needs the optional package koffi; install Fairlot without --omit=optional";
    throw new FairlotError("UNSUPPORTED", message, { cause });
  }
}
