// Who is at the other end of a Unix socket, by the kernel's word.
import type { Socket } from "node:net";
import { cFunction } from "./libc.js";

const getsockopt = cFunction("int getsockopt(int, int, int, void *, void *)");
const SOL_SOCKET = 1;
const SO_PEERCRED = process.arch.startsWith("ppc") ? 21 : 17;

export const canTellPeers = process.platform === "linux" && !process.arch.startsWith("mips");

/** As it was when the peer connected. */
export function peerUidOf(socket: Socket): number {
  const { fd } = (socket as Socket & { _handle: { fd: number } })._handle;
  // A pid, a uid and a gid. If the call left them as they are, that must not read as root.
  const credentials = new Uint32Array(3).fill(2 ** 32 - 1);
  getsockopt(fd, SOL_SOCKET, SO_PEERCRED, credentials, Uint32Array.of(credentials.byteLength));
  return credentials[1] ?? NaN;
}
