// One request to one server, with each failure put into words. Unlike fetch, node:http takes a CA and can wait for ever.
import type { ClientRequest, IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorBody } from "../../runtime/service/api.js";
import { codeOf, messageOf } from "../../system/failures.js";
import type { BodyPump } from "./body-pump.js";
import type { Endpoint } from "./endpoints.js";
import { RemoteError } from "./remote-error.js";

const CONNECT_SECONDS = 5;
const SILENCE_SECONDS = 30;
const KEEP_ALIVE_MS = 30_000;

export interface Request {
  method?: "POST" | "PUT" | "DELETE";
  /** Its parts after `/v1`, not yet encoded. */
  path: readonly string[];
  query?: Readonly<Record<string, string | number | boolean | undefined>>;
  body?: object;
  /** How long the server may say nothing. */
  silenceSeconds?: number;
  pump?: BodyPump;
}

/** Resolves once the head of a good answer has come. */
export async function exchange(endpoint: Endpoint, request: Request): Promise<IncomingMessage> {
  let response = await send(endpoint, request);
  // Only the rate limit says when to come back, and it refuses before anything is done.
  while (response.statusCode === 429 && Number(response.headers["retry-after"]) <= SILENCE_SECONDS) {
    response.destroy();
    await sleep(1000 * Math.max(1, Number(response.headers["retry-after"])));
    response = await send(endpoint, request);
  }
  const status = response.statusCode ?? 0;
  if (status >= 200 && status < 300) return response;
  const { origin } = endpoint.url;
  const { error } = ((await readJson(endpoint, response)) ?? {}) as Partial<ErrorBody>;
  if (typeof error?.message !== "string") throw unexpectedResponse(endpoint, response);
  if (status === 503) throw new RemoteError("unsure", `${origin} cannot do that now: ${error.message}`);
  if (status !== 401 || !endpoint.token) throw new RemoteError("refused", error.message);
  const cause = error.message.includes("expired") ? "it has expired" : "it is mistyped, revoked or another service's";
  const hint = endpoint.token.isServersOwn
    ? "it was revoked or changed; restart the server, which then makes a new one"
    : `${cause}; an administrator gets one with \`fairlot token create USER\``;
  throw new RemoteError("unfit", `${origin} does not accept the token in ${endpoint.token.source}: ${hint}`);
}

/** Undefined for an answer without content. */
export async function readJson(endpoint: Endpoint, response: IncomingMessage): Promise<unknown> {
  const body = await text(response).catch((cause: unknown) => Promise.reject(brokenConnection(endpoint, cause)));
  try {
    return response.statusCode === 204 ? undefined : JSON.parse(body);
  } catch {
    throw unexpectedResponse(endpoint, response);
  }
}

async function send(endpoint: Endpoint, request: Request): Promise<IncomingMessage> {
  const { url, token, ca, socketPath } = endpoint;
  const { method, body, silenceSeconds = SILENCE_SECONDS } = request;
  const isSecure = url.protocol === "https:" && socketPath === undefined;
  const transport = await (isSecure ? import("node:https") : import("node:http"));
  const headers = {
    ...(token && { authorization: `Bearer ${token.secret}` }),
    ...(body && { "content-type": "application/json" }),
  };
  // A server's own certificate may stand for its authority.
  const trust = ca === undefined ? {} : { ca, allowPartialTrustChain: true };
  return new Promise((resolve, reject) => {
    const path = url.pathname + pathOf(request);
    const way = socketPath === undefined ? trust : { socketPath, protocol: "http:" };
    const options = { method, path, headers, agent: false, ...way, onread: request.pump?.onread };
    const outgoing: ClientRequest = transport.request(url, options, resolve);
    outgoing.on("socket", (socket) => request.pump?.attach(socket));
    let isConnected = false;
    const giveUp = (seconds: number): void => void outgoing.destroy(new Error(`no answer in ${seconds} seconds`));
    const timer = setTimeout(giveUp, 1000 * CONNECT_SECONDS, CONNECT_SECONDS);
    outgoing.on("socket", (socket) =>
      socket.once(isSecure ? "secureConnect" : "connect", () => {
        isConnected = true;
        clearTimeout(timer);
        socket.setKeepAlive(true, KEEP_ALIVE_MS);
        outgoing.setTimeout(1000 * silenceSeconds, () => giveUp(silenceSeconds));
      }),
    );
    outgoing.on("error", (cause) => {
      clearTimeout(timer);
      reject(isConnected ? brokenConnection(endpoint, cause) : noConnection(endpoint, cause));
    });
    outgoing.end(body && JSON.stringify(body));
  });
}

function pathOf({ path, query = {} }: Request): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return `v1/${path.map(encodeURIComponent).join("/")}${pairs.length > 0 ? "?" : ""}${pairs.join("&")}`;
}

function noConnection({ url: { origin } }: Endpoint, cause: Error): RemoteError {
  const code = codeOf(cause) ?? "";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const hint = "give --server a name that it has";
    return new RemoteError("unfit", `the certificate of ${origin} is for another name (${cause.message}); ${hint}`);
  }
  if (/CERT|UNABLE_TO_|INVALID_CA/.test(code)) {
    const hint = code === "CERT_HAS_EXPIRED" ? "the server needs a new one" : "pass its authority with --ca-file FILE";
    // Node appends advice on its own flags.
    const problem = cause.message.replace(/;.*/s, "");
    return new RemoteError("unfit", `the certificate of ${origin} is not trusted (${problem}); ${hint}`);
  }
  if (code === "EPROTO" || code.startsWith("ERR_SSL")) {
    return new RemoteError("unfit", `${origin} does not speak TLS; use http://, or start it with --tls-cert`);
  }
  if (code === "ECONNREFUSED" || code === "ENOENT") {
    return new RemoteError("absent", `no server is running at ${origin}; start \`fairlot serve\`, or check --server`);
  }
  return new RemoteError("absent", `cannot connect to ${origin}: ${cause.message || code}`);
}

function brokenConnection({ url }: Endpoint, cause: unknown): RemoteError {
  // That is all that a TLS server does with a plain request.
  const hint = url.protocol === "http:" && messageOf(cause) === "socket hang up" ? "; if it has TLS, use https://" : "";
  return new RemoteError("unsure", `the connection to ${url.origin} broke (${messageOf(cause)})${hint}`);
}

/** A proxy gives its own answers while the server behind it is down. */
function unexpectedResponse({ url }: Endpoint, { statusCode = 0 }: IncomingMessage): RemoteError {
  const message = `${url.href} answered with status ${statusCode}, and not as Fairlot does; check --server`;
  return new RemoteError([502, 503, 504].includes(statusCode) ? "unsure" : "unfit", message);
}
