// The two calls of the C library that Node does not have.
import { createRequire } from "node:module";
import { getSystemErrorName } from "node:util";
import type * as Koffi from "koffi";
import { FairlotError } from "../errors.js";

interface Libc {
  flock(descriptor: number, operation: number): void;
  syscall(number: number, command: number, argument: Buffer, size: number): number;
  addressOf(buffer: Buffer): bigint;
}

let loaded: Libc | undefined;

/** A call that fails throws an error with a `code`, as Node's own do. */
export function libc(): Libc {
  return (loaded ??= load());
}

function load(): Libc {
  const koffi = requireKoffi();
  const library = koffi.load(null);
  const bind = (name: string, result: string, parameters: string[]): ((...args: unknown[]) => number) => {
    const call = library.func(name, result, parameters);
    return (...args) => {
      const returned = Number(call(...args));
      if (returned >= 0) return returned;
      const code = getSystemErrorName(-koffi.errno());
      throw Object.assign(new Error(`${code}: ${name} failed`), { code });
    };
  };
  return {
    flock: bind("flock", "int", ["int", "int"]),
    syscall: (...args) => bind("syscall", "long", ["long", "long", "void *", "long"])(...args),
    addressOf: (buffer) => koffi.address(buffer),
  };
}

function requireKoffi(): typeof Koffi {
  if (process.platform === "win32") {
    throw new FairlotError("UNSUPPORTED", "running tasks needs Linux or macOS; on Windows, use WSL");
  }
  try {
    return createRequire(import.meta.url)("koffi") as typeof Koffi;
  } catch (cause) {
    const message = "running tasks needs the optional package koffi; install Fairlot without --omit=optional";
    throw new FairlotError("UNSUPPORTED", message, { cause });
  }
}
