// All that the engine takes from Node. The rest of it uses only what every JavaScript runtime has.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { inspect, types } from "node:util";
import type { MessagePort } from "node:worker_threads";
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import type * as re2 from "re2js";

export { randomInt } from "node:crypto";
export { setImmediate } from "node:timers";
export { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
export type { MessagePort };

/** True also of one from another realm, such as a test runner's. */
export const isBytes = types.isUint8Array;

export function inspectOnOneLine(value: unknown): string {
  return inspect(value, { depth: 2, breakLength: Infinity, compact: true });
}

export function sha256(bytes: Uint8Array): Uint8Array {
  return createHash("sha256").update(bytes).digest();
}

export function deflate(bytes: Uint8Array): Uint8Array {
  return deflateRawSync(bytes, { level: constants.Z_BEST_SPEED });
}

export function inflate(bytes: Uint8Array, maxOutputLength: number): Uint8Array {
  return inflateRawSync(bytes, { maxOutputLength });
}

export function emitWarning({ code, message }: { code: string; message: string }): void {
  process.emitWarning(message, { type: "FairlotWarning", code });
}

export function readKernel(): Uint8Array {
  return readFileSync(new URL("kernel/kernel.wasm", import.meta.url));
}

/** On first use, since most programs have no pattern. */
export function loadRe2(): typeof re2 {
  return createRequire(import.meta.url)("re2js") as typeof re2;
}

export interface Thread {
  /** Gives the module's default export its one task. */
  run(task: unknown, transferList: MessagePort[]): Promise<unknown>;
  stop(): Promise<void>;
}

/** One thread that stays, since a kernel's state lives in it. `onEnd` is also called after `stop`. */
export async function startThread(module: URL, onEnd: (cause: unknown) => void): Promise<Thread> {
  const { Piscina } = await import("piscina");
  const pool = new Piscina({
    filename: module.href,
    minThreads: 1,
    maxThreads: 1,
    idleTimeout: Infinity,
    // Otherwise the thread would block to wait for another task.
    atomics: "disabled",
    // The program's own flags, such as --input-type, would be applied to the worker's file.
    execArgv: [],
  });
  pool.on("error", onEnd);
  pool.threads[0]?.on("exit", () => onEnd(new Error("its worker thread died")));
  return { run: (task, transferList) => pool.run(task, { transferList }), stop: () => pool.destroy() };
}
