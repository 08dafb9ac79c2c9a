// Of etcd3, only the types are used. Its own client repeats writes unseen, and waits without end.
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { fileURLToPath } from "node:url";
import { Client, type ClientDuplexStream, Metadata, type VerifyOptions, credentials } from "@grpc/grpc-js";
import { type MethodDefinition, type ServiceDefinition, loadSync } from "@grpc/proto-loader";
import type * as Etcd from "etcd3";
import { messageOf } from "../../../../system/failures.js";
import type { EtcdSettings } from "./options.js";

const PROTOCOL = loadSync(fileURLToPath(new URL("../../../../../proto/rpc.proto", import.meta.url)), {
  keepCase: true,
  longs: String,
  enums: String,
  defaults: true,
});

const CHANNEL_OPTIONS = {
  "grpc.max_receive_message_length": -1,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
  "grpc.service_config_disable_resolution": 1,
  // Else a new link would inherit the last one's wait before reconnecting.
  "grpc.use_local_subchannel_pool": 1,
};

export interface Methods {
  "KV.Range": [Etcd.IRangeRequest, Etcd.IRangeResponse];
  "KV.Txn": [Etcd.ITxnRequest, Etcd.ITxnResponse];
  "KV.Compact": [Etcd.ICompactionRequest, unknown];
  "Lease.LeaseGrant": [Etcd.ILeaseGrantRequest, Etcd.ILeaseGrantResponse];
  "Lease.LeaseRevoke": [Etcd.ILeaseRevokeRequest, unknown];
  /** A stream, but with one message each way it is the same on the wire. */
  "Lease.LeaseKeepAlive": [Etcd.ILeaseKeepAliveRequest, Etcd.ILeaseKeepAliveResponse];
  "Auth.Authenticate": [Etcd.IAuthenticateRequest, Etcd.IAuthenticateResponse];
}

type Watch = ClientDuplexStream<Etcd.IWatchRequest, Etcd.IWatchResponse>;

/** One connection to one member, with its login. After a failure it is closed and replaced. */
export class Link {
  readonly #client: Client;
  readonly #login: EtcdSettings["login"];
  readonly #metadata = new Metadata();
  readonly #watches = new Set<Watch>();
  #loggingIn: Promise<void> | undefined;

  constructor(
    readonly member: string,
    { tls, login }: EtcdSettings,
  ) {
    const host = member.replace(/^\[|\]?:\d+$/g, "");
    const verify: VerifyOptions = { checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate) };
    const security = tls ? credentials.createSsl(tls.ca, tls.key, tls.cert, verify) : credentials.createInsecure();
    // TLS allows no address as a server's name. The certificate is still checked against the address.
    const name = isIP(host) ? { "grpc.ssl_target_name_override": "etcd" } : {};
    this.#client = new Client(`dns:${member}`, security, { ...CHANNEL_OPTIONS, ...name });
    this.#login = login;
    // A member that is cut off from the others then refuses, instead of falling silent.
    this.#metadata.set("hasleader", "true");
  }

  async send<Name extends keyof Methods>(
    name: Name,
    request: Methods[Name][0],
    deadline: number,
  ): Promise<Methods[Name][1]> {
    await this.#logIn(deadline);
    return this.#call(name, request, deadline);
  }

  async watch(deadline: number): Promise<Watch> {
    await this.#logIn(deadline);
    const { path, requestSerialize, responseDeserialize } = methodOf("Watch.Watch");
    const watch = this.#client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, this.#metadata);
    this.#watches.add(watch as Watch);
    return watch.on("error", () => undefined).on("status", () => this.#watches.delete(watch as Watch)) as Watch;
  }

  /** Calls that are under way go on until their deadlines. */
  close(): void {
    for (const watch of this.#watches) watch.cancel();
    this.#client.close();
  }

  async #logIn(deadline: number): Promise<void> {
    if (!this.#login) return;
    this.#loggingIn ??= this.#call("Auth.Authenticate", this.#login, deadline).then(
      ({ token }) => this.#metadata.set("token", token),
      (error: unknown) => {
        // So a password can be handed out before it is asked for. Then a request is refused, and the next link logs in.
        if (!messageOf(error).includes("authentication is not enabled")) throw error;
      },
    );
    await this.#loggingIn;
  }

  #call<Name extends keyof Methods>(name: Name, request: object, deadline: number): Promise<Methods[Name][1]> {
    const { path, requestSerialize: encode, responseDeserialize: decode } = methodOf(name);
    return new Promise((resolve, reject) => {
      this.#client.makeUnaryRequest(path, encode, decode, request, this.#metadata, { deadline }, (error, response) => {
        if (error) reject(error);
        else resolve(response);
      });
    });
  }
}

function methodOf(name: string): MethodDefinition<object, object> {
  const [service = "", method = ""] = name.split(".");
  return (PROTOCOL[`etcdserverpb.${service}`] as ServiceDefinition)[method] as MethodDefinition<object, object>;
}
