import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { hostname } from "node:os";
import { mismatch } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { messageOf } from "../../system/failures.js";
import type { ErrorBody, Health } from "./api.js";
import type { Tls } from "./tls.js";

/** For receiving a request. An answer may take any time. */
const REQUEST_MS = 60_000;
/** Longer than proxies keep an idle connection, so that they close it first. */
const IDLE_MS = 72_000;
export const SERVER_OPTIONS = { requestTimeout: REQUEST_MS, keepAliveTimeout: IDLE_MS };
const LAST_ANSWERS_MS = 5000;
const WILDCARDS: Record<string, string | undefined> = { "0.0.0.0": "127.0.0.1", "::": "127.0.0.1" };

export interface Endpoint {
  host: string;
  port: number;
}

export function parseEndpoint(text: string): Endpoint {
  const [, name, ipv6, port] = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d{1,5})$/i.exec(text) ?? [];
  const host = name ?? ipv6;
  if (host !== undefined && Number(port) < 2 ** 16) return { host, port: Number(port) };
  return mismatch("--listen", "HOST:PORT, such as 127.0.0.1:7420, 0.0.0.0:7420 or [::1]:7420", text);
}

const answerStarting: RequestListener = ({ url }, response) => {
  const error = { code: "UNAVAILABLE", message: "this server is starting" };
  const body: Health | ErrorBody = url === "/health" ? { status: "unavailable" } : { error };
  response.writeHead(503, { "content-type": "application/json" }).end(JSON.stringify(body));
};

/** The port. It is taken first, so that a server which cannot have it has changed nothing in its cluster. */
export class Listener {
  handler = answerStarting;
  readonly #server: Server;
  /** Node's own list lacks those that have not finished a TLS handshake. */
  readonly #sockets = new Set<Socket>();

  private constructor(
    private readonly host: string,
    private readonly tls: Tls | undefined,
  ) {
    // The probes notice a follower of a quiet task whose machine has gone.
    const options = { ...SERVER_OPTIONS, keepAlive: true, keepAliveInitialDelay: IDLE_MS };
    this.#server = tls ? createTlsServer({ ...options, cert: tls.cert, key: tls.key }) : createServer(options);
    this.#server.on("request", (request, response) => this.handler(request, response));
    this.#server.on("connection", (socket: Socket) => {
      this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket)));
    });
  }

  static async open(
    { host, port }: Endpoint,
    tls: Tls | undefined,
    onError: (error: Error) => void,
  ): Promise<Listener> {
    const listener = new Listener(host, tls);
    await once(listener.#server.listen(port, host), "listening").catch((cause: unknown) => {
      throw new FairlotError("UNAVAILABLE", `${messageOf(cause)}; choose another address with --listen`, { cause });
    });
    listener.#server.on("error", onError);
    return listener;
  }

  get isLoopback(): boolean {
    return /^(?:(?:::ffff:)?127\.|::1$)/.test(this.#bound.address);
  }

  /** As a command on this machine can reach it. */
  get url(): string {
    const { address, port } = this.#bound;
    const local = WILDCARDS[address] ?? address;
    const names = [...(WILDCARDS[this.host] ? [] : [this.host]), local];
    if (local === "127.0.0.1" || local === "::1") names.push("localhost");
    const host = this.tls?.nameAmong(this.isLoopback ? names : [...names, hostname()]) ?? local;
    return `${this.tls ? "https" : "http"}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  }

  close(): Promise<void> {
    return closeGently(this.#server, () => [...this.#sockets]);
  }

  get #bound(): AddressInfo {
    return this.#server.address() as AddressInfo;
  }
}

/** Requests that have begun get a while to be answered. */
export async function closeGently(server: Server, sockets: () => Socket[]): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => sockets().forEach((socket) => socket.destroy()), LAST_ANSWERS_MS);
  await closed;
  clearInterval(sweep);
  clearTimeout(deadline);
}
