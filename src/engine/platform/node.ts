// For Node, Deno and Bun. Each built-in module is loaded when it is first needed, which most never are.
import type { MessagePort } from "node:worker_threads";
import type { Files } from "./files.js";

export type { MessagePort };
export { isBytes, randomInt } from "./standard.js";

/** Deno and Bun have the parts of a `Mailbox`, but a wait on one does not keep their processes alive. */
export const hasMailboxes = !("Deno" in globalThis || "Bun" in globalThis);

export const environment: Readonly<Record<string, string | undefined>> = process.env;

export function createPorts(): { port1: MessagePort; port2: MessagePort } {
  return new (process.getBuiltinModule("node:worker_threads").MessageChannel)();
}

/** The oldest message that waits at a port. */
export function receiveNow(port: MessagePort): unknown {
  return process.getBuiltinModule("node:worker_threads").receiveMessageOnPort(port)?.message;
}

export function onNextTurn(callback: () => void): void {
  setImmediate(callback);
}

export function inspectOnOneLine(value: unknown): string {
  return process.getBuiltinModule("node:util").inspect(value, { depth: 2, breakLength: Infinity, compact: true });
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Buffer.from(text, "base64");
}

export function sha256(bytes: Uint8Array): Uint8Array {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest();
}

export function deflate(bytes: Uint8Array): Uint8Array {
  const { constants, deflateRawSync } = process.getBuiltinModule("node:zlib");
  return deflateRawSync(bytes, { level: constants.Z_BEST_SPEED });
}

export function inflate(bytes: Uint8Array, maxOutputLength: number): Uint8Array {
  return process.getBuiltinModule("node:zlib").inflateRawSync(bytes, { maxOutputLength });
}

export function emitWarning({ code, message }: { code: string; message: string }): void {
  process.emitWarning(message, { type: "FairlotWarning", code });
}

export function openFiles(): Files | undefined {
  const { readFileSync, realpathSync, statSync } = process.getBuiltinModule("node:fs");
  const path = process.getBuiltinModule("node:path");
  const url = process.getBuiltinModule("node:url");
  return {
    find(href, directory) {
      const file = realpathSync(/^file:/i.test(href) ? url.fileURLToPath(href) : path.resolve(directory, href));
      const status = statSync(file);
      return { file, directory: path.dirname(file), size: status.size, isRegular: status.isFile() };
    },
    read: (file) => readFileSync(file),
  };
}
