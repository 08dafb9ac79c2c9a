// Pipes and socket pairs as plain descriptors, which Node cannot make.
import { cFunction } from "./libc.js";

const IS_LINUX = process.platform === "linux";
/** O_CLOEXEC and SOCK_CLOEXEC. On macOS, Node lets a child inherit nothing anyway. */
const CLOSE_ON_EXEC = IS_LINUX ? 0x80000 : 0;
const [AF_UNIX, SOCK_STREAM, POLLIN] = [1, 1, 1];

const pipe = cFunction("int pipe(int *)");
const pipe2 = cFunction("int pipe2(int *, int)");
const socketpair = cFunction("int socketpair(int, int, int, int *)");
const poll = cFunction("int poll(void *, unsigned long, int)");

/** For what is opened here: in a worker thread, `closeSync` warns of a descriptor that Node has not opened. */
export const closeDescriptor = cFunction("int close(int)");

export function openPipe(): [read: number, write: number] {
  const ends = new Int32Array(2);
  if (IS_LINUX) pipe2(ends, CLOSE_ON_EXEC);
  else pipe(ends);
  return [...ends] as [number, number];
}

export function openSocketPair(): [number, number] {
  const ends = new Int32Array(2);
  socketpair(AF_UNIX, SOCK_STREAM | CLOSE_ON_EXEC, 0, ends);
  return [...ends] as [number, number];
}

/** Whether a read would return at once. */
export function isReadable(descriptor: number): boolean {
  const request = new Int32Array([descriptor, 0]);
  new Int16Array(request.buffer)[2] = POLLIN;
  return poll(request, 1, 0) > 0;
}
