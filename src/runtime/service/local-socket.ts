// The way in for the users of the server's own machine, who need no token.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { Socket } from "node:net";
import { show } from "../../engine/checks.js";
import { messageOf } from "../../system/failures.js";
import { canTellPeers, peerUidOf } from "../../system/peer.js";
import { remembering } from "../../system/remembering.js";
import { findUser } from "../../system/users.js";
import type { Closeable } from "../cluster/store/store.js";
import type { Token } from "./api.js";
import { HttpError } from "./errors.js";
import { socketIn } from "./home.js";
import { closeGently, SERVER_OPTIONS } from "./listener.js";
import type { Log } from "./log.js";
import { ADMINISTRATOR } from "./work-dir.js";

/** Node cuts a longer one short, and listens there. */
const LONGEST_PATH_BYTES = 107;
/** Anyone on the machine can connect, and must not use up the server's descriptors. */
const MOST_CONNECTIONS_OF_USER = 1000;

const peers = new WeakMap<Socket, number>();

/** Undefined if there can be none. The caller must have the lock of the directory. */
export async function openLocalSocket(
  workDir: string,
  handler: RequestListener,
  log: Log,
): Promise<(Closeable & { path: string }) | undefined> {
  if (!canTellPeers) return undefined;
  const path = socketIn(workDir);
  const socketsByUid = new Map<number, Set<Socket>>();
  const server = createServer(SERVER_OPTIONS, handler).on("connection", (socket: Socket) => {
    try {
      const uid = peerUidOf(socket);
      const own = socketsByUid.get(uid) ?? new Set();
      if (own.size >= MOST_CONNECTIONS_OF_USER) return void socket.destroy();
      socketsByUid.set(uid, own.add(socket));
      socket.once("close", () => own.delete(socket) && own.size === 0 && socketsByUid.delete(uid));
      peers.set(socket, uid);
    } catch (err) {
      log.error({ err }, "cannot accept a connection");
      socket.destroy();
    }
  });
  try {
    if (Buffer.byteLength(path) > LONGEST_PATH_BYTES) throw new Error("that path is too long for a socket");
    // A killed server leaves its own behind.
    rmSync(path, { force: true });
    await once(server.listen({ path, readableAll: true, writableAll: true }), "listening");
  } catch (error) {
    log.warn({ code: "NO_SOCKET" }, `cannot listen on ${show(path)}: ${messageOf(error)}; local users need tokens`);
    return undefined;
  }
  server.on("error", (err) => log.error({ err }, "cannot accept a connection"));
  return { path, close: () => closeGently(server, () => [...socketsByUid.values()].flatMap((each) => [...each])) };
}

/** Undefined unless the request has come through the socket. Nor for a browser's, which any site can make it send. */
export function localCallerOf({ socket, headers }: IncomingMessage): Token | Promise<Token> | undefined {
  const uid = peers.get(socket);
  return uid === undefined || (headers.origin ?? headers["sec-fetch-site"]) !== undefined ? undefined : callerWith(uid);
}

const callerWith = remembering(async (uid: number): Promise<Token> => {
  const known = { id: `uid:${uid}`, createdAt: 0 };
  // They can read the administrator's token.
  if (uid === 0 || uid === process.getuid?.()) return { ...known, ...ADMINISTRATOR };
  const refuse = (problem: string): never => {
    throw new HttpError(401, "UNAUTHENTICATED", `${problem}, so it needs a token`);
  };
  const { name, shell } = (await findUser(String(uid))) ?? refuse(`the uid ${uid} has no account`);
  // Daemons, and users who were shut out.
  if (/\/(?:nologin|false)$/.test(shell) || name === "nobody") refuse(`the account ${show(name)} cannot log in`);
  if (name === ADMINISTRATOR.user) refuse(`the account ${show(name)} has the name of the service's administrator`);
  return { ...known, user: name, account: name, admin: false };
});
