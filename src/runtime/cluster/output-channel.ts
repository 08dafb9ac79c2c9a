// Output goes from an agent straight to its reader, over TLS 1.3 with a pre-shared key. The two agree on that key
// by Diffie-Hellman in a call through the store, so only who may write to the store gets one, and it is never stored.
import { type ECDH, createECDH, createHash, randomUUID } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { AddressInfo, Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { type Server, type TLSSocket, connect, createServer } from "node:tls";

const TLS = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const;
const TICKET_MS = 15_000;
const CONNECT_MS = 5000;
/** Longer than an agent waits for a quiet task. */
const SILENCE_MS = 15_000;

/** Good for one connection, which gets one part of one file. */
export interface Ticket {
  host: string;
  port: number;
  id: string;
  publicKey: string;
}

export interface ChannelSettings {
  /** etcd's, as HOST:PORT. */
  members: readonly string[];
  outputHost?: string | undefined;
  outputPort?: number | undefined;
}

type Source = () => AsyncIterable<Uint8Array>;

export class KeyPair {
  readonly #curve: ECDH = createECDH("prime256v1");
  readonly publicKey = this.#curve.generateKeys("base64");

  sharedWith(publicKey: string): Buffer {
    return createHash("sha256").update(this.#curve.computeSecret(publicKey, "base64")).digest();
  }
}

/** The agent's end. It listens only while a ticket is out. */
export class OutputSender {
  readonly #tickets = new Map<string, { key: Buffer; source: Source; timer: NodeJS.Timeout }>();
  readonly #sockets = new Set<Socket>();
  #listening: Promise<Server> | undefined;

  constructor(private readonly settings: ChannelSettings) {}

  async issue(readersKey: string, source: Source): Promise<Ticket> {
    const [id, pair] = [randomUUID(), new KeyPair()];
    const key = pair.sharedWith(readersKey);
    this.#tickets.set(id, { key, source, timer: setTimeout(() => this.#withdraw(id), TICKET_MS).unref() });
    try {
      const { address, port } = (await (this.#listening ??= this.#listen())).address() as AddressInfo;
      return { host: address, port, id, publicKey: pair.publicKey };
    } catch (error) {
      this.#withdraw(id);
      throw error;
    }
  }

  close(): void {
    for (const id of this.#tickets.keys()) this.#withdraw(id);
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(): Promise<Server> {
    const { members, outputHost, outputPort = 0 } = this.settings;
    const claimed = new WeakMap<TLSSocket, string>();
    const pskCallback = (socket: TLSSocket, id: string): Buffer | null => (
      claimed.set(socket, id),
      this.#tickets.get(id)?.key ?? null
    );
    // It has no certificate, so no handshake succeeds without a ticket's key.
    const server = createServer({ ...TLS, pskCallback, handshakeTimeout: TICKET_MS, noDelay: true, keepAlive: true });
    server.on("secureConnection", (socket) => void this.#send(claimed.get(socket) ?? "", socket));
    server.on("tlsClientError", (_, socket) => socket.destroy());
    server.on("connection", (socket: Socket) => {
      this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket)));
    });
    await once(server.unref().listen(outputPort, outputHost ?? (await addressTowards(members))), "listening");
    // A failure to accept is the reader's to notice.
    return server.on("error", () => undefined);
  }

  async #send(id: string, socket: TLSSocket): Promise<void> {
    const ticket = this.#tickets.get(id);
    this.#withdraw(id);
    socket.on("error", () => undefined);
    if (!ticket) return void socket.destroy();
    // The reader asks again for whatever it lacks.
    await pipeline(ticket.source(), socket.resume()).catch(() => socket.destroy());
  }

  #withdraw(id: string): void {
    clearTimeout(this.#tickets.get(id)?.timer);
    this.#tickets.delete(id);
    if (this.#tickets.size > 0) return;
    this.#listening?.then((server) => server.close()).catch(() => undefined);
    this.#listening = undefined;
  }
}

/** The reader's end. It throws only if no byte came; after a later break, the reader asks again. */
export async function* receive(ticket: Ticket, pair: KeyPair, signal?: AbortSignal): AsyncIterable<Uint8Array> {
  const { host, port, id, publicKey } = ticket;
  const socket = connect({
    ...{ ...TLS, host, port, timeout: CONNECT_MS },
    pskCallback: () => ({ identity: id, psk: pair.sharedWith(publicKey) }),
    // Whoever shows a certificate has not used the key.
    checkServerIdentity: (_, { raw }: { raw?: Buffer }) => raw && new Error("it does not have the key"),
  });
  const giveUp = (): void => void socket.destroy(new Error("no answer in time"));
  socket.on("timeout", giveUp).once("secureConnect", () => socket.setTimeout(SILENCE_MS));
  signal?.addEventListener("abort", giveUp);
  let hasBytes = false;
  try {
    for await (const bytes of socket as AsyncIterable<Buffer>) {
      hasBytes = true;
      yield bytes;
    }
    if (!hasBytes) throw new Error("it sent nothing");
  } catch (error) {
    signal?.throwIfAborted();
    if (!hasBytes) throw error;
  } finally {
    signal?.removeEventListener("abort", giveUp);
    socket.destroy();
  }
}

/** This machine's address on the cluster's network. Connecting a UDP socket finds the route, and sends nothing. */
async function addressTowards(members: readonly string[]): Promise<string> {
  const routes = members.flatMap((member) => (["udp4", "udp6"] as const).map((type) => routeTo(member, type)));
  const addresses = (await Promise.allSettled(routes)).flatMap((each) => ("value" in each ? each.value : []));
  const address = addresses.find((each) => !/^(?:(?:::ffff:)?127\.|::1$)/.test(each)) ?? addresses[0];
  if (address === undefined) throw new Error("there is no route to etcd");
  return address;
}

async function routeTo(member: string, type: "udp4" | "udp6"): Promise<string> {
  const [, host = "", port] = /^\[?(.*?)\]?:(\d+)$/.exec(member) ?? [];
  const socket = createSocket(type);
  try {
    socket.connect(Number(port), host);
    await once(socket, "connect");
    return socket.address().address;
  } finally {
    socket.close();
  }
}
