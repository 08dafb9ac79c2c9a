// For browsers, and wherever else Node's modules are missing. It has the exports of node.ts.
import { sha256 as digest } from "@noble/hashes/sha2.js";
import { Inflate, deflateSync } from "fflate/browser";
import type * as node from "./node.js";

export { inspectOnOneLine } from "./inspect.js";
export { isBytes, randomInt } from "./standard.js";

/** Deflate shrinks by at most 1,032 to 1, so a step gives at most 17 MB before the limit is looked at. */
const INFLATE_STEP_BYTES = 2 ** 14;

/** A page has shared memory only if it is isolated, and can never read a port without waiting. */
export const hasMailboxes = false;

export const environment: typeof node.environment = {};

function withoutMailboxes(): never {
  throw new Error("this runtime has no mailboxes");
}

export const createPorts: typeof node.createPorts = withoutMailboxes;
export const receiveNow: typeof node.receiveNow = withoutMailboxes;

const awaitingTurn: (() => void)[] = [];
let turns: InstanceType<typeof MessageChannel> | undefined;

/** A page waits by a message, since its timers take at least 4 ms when nested, and a second in a hidden tab. */
export const onNextTurn: typeof node.onNextTurn = (callback) => {
  if (typeof setImmediate === "function") {
    setImmediate(callback);
    return;
  }
  if (!turns) {
    turns = new MessageChannel();
    turns.port1.addEventListener("message", () => awaitingTurn.shift()?.());
    turns.port1.start();
  }
  awaitingTurn.push(callback);
  turns.port2.postMessage(null);
};

export const fromBase64: typeof node.fromBase64 = (text) => {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
};

export const sha256: typeof node.sha256 = (bytes) => digest(bytes);

export const deflate: typeof node.deflate = (bytes) => deflateSync(bytes, { level: 1 });

export const inflate: typeof node.inflate = (bytes, maxOutputLength) => {
  const pieces: Uint8Array[] = [];
  let length = 0;
  const stream = new Inflate((piece) => {
    length += piece.length;
    if (length > maxOutputLength) throw new RangeError(`it inflates to more than ${maxOutputLength} bytes`);
    pieces.push(piece);
  });
  for (let at = 0; at < bytes.length; at += INFLATE_STEP_BYTES) {
    stream.push(bytes.subarray(at, at + INFLATE_STEP_BYTES), at + INFLATE_STEP_BYTES >= bytes.length);
  }
  const whole = new Uint8Array(length);
  let filled = 0;
  for (const piece of pieces) {
    whole.set(piece, filled);
    filled += piece.length;
  }
  return whole;
};

export const emitWarning: typeof node.emitWarning = ({ code, message }) => {
  console.warn(`[${code}] FairlotWarning: ${message}`);
};

export const openFiles: typeof node.openFiles = () => undefined;
