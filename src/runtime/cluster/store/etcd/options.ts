import { createSecureContext } from "node:tls";
import { checkPath } from "../../../agent/program.js";
import { checkId, checkList, isRecord, mismatch, show } from "../../../../engine/checks.js";
import { FairlotError, type FieldPath, at } from "../../../../engine/errors.js";
import { between, objectOf, unchecked, wholeBetween } from "../../../../engine/fields.js";
import { MAX_SMALL_MIB, readIfAtMost } from "../../../../system/bounded-read.js";
import { messageOf } from "../../../../system/failures.js";
import type { Schema } from "../../../schema.js";
import type { EtcdOptions } from "../../types.js";

const CLIENT_PORT = "2379";

export const ETCD_SCHEMA = {
  urls: { syntax: "texts", check: unchecked },
  prefix: { syntax: "text", check: checkId, default: "/fairlot/" },
  user: { syntax: "text", check: checkId },
  // It is not shown, whatever it is.
  password: {
    syntax: "text",
    check: (_what: string, value: unknown) => (typeof value === "string" ? value : refuse("password must be a string")),
  },
  caFile: { syntax: "path", check: checkPath },
  certFile: { syntax: "path", check: checkPath },
  keyFile: { syntax: "path", check: checkPath },
  leaseSeconds: { syntax: "integer", check: wholeBetween(2, 3600), default: 10 },
  historySeconds: { syntax: "number", check: between(1, Infinity), default: 60 },
  outputHost: { syntax: "text", check: checkOutputHost },
  outputPort: { syntax: "integer", check: wholeBetween(1, 65_535) },
} satisfies Schema<EtcdOptions>;

const checkOptions = objectOf(ETCD_SCHEMA, (field) => `etcd.${field}`);

export interface EtcdSettings {
  /** As HOST:PORT. */
  members: string[];
  prefix: string;
  login: { name: string; password: string } | undefined;
  tls: Record<"ca" | "cert" | "key", Buffer | undefined> | undefined;
  leaseSeconds: number;
  historySeconds: number;
  outputHost?: string | undefined;
  outputPort?: number | undefined;
}

export function checkEtcdOptions(value: unknown): EtcdSettings {
  const options = checkOptions("etcd", isRecord(value) ? value : { urls: value });
  const { prefix, user, password, caFile, certFile, keyFile, leaseSeconds, historySeconds } = options;
  const hasFiles = (caFile ?? certFile ?? keyFile) !== undefined;
  const urls = at("urls", () => checkUrls(options.urls, hasFiles ? "https" : "http"));
  const isSecure = urls.some(({ isSecure }) => isSecure) || hasFiles;
  if (isSecure && !urls.every(({ isSecure }) => isSecure))
    refuse("with TLS, all of its URLs must start with https://", ["urls"]);
  for (const pair of [
    ["user", "password"],
    ["certFile", "keyFile"],
  ]) {
    const missing = pair.filter((field) => !(field in options));
    if (missing.length === 1) refuse(`${pair.join(" and ")} go together`, missing);
  }
  return {
    members: urls.map(({ member }) => member),
    outputHost: options.outputHost,
    outputPort: options.outputPort,
    prefix: prefix.replace(/\/?$/, "/"),
    login: user === undefined || password === undefined ? undefined : { name: user, password },
    tls: isSecure ? readTls(options) : undefined,
    leaseSeconds,
    historySeconds,
  };
}

function checkUrls(value: unknown, scheme: string): { member: string; isSecure: boolean }[] {
  const given: unknown = typeof value === "string" ? value.split(",") : value;
  if (!Array.isArray(given) || given.length === 0) mismatch("etcd", "URLs, or an object that has urls", value);
  return checkList("urls", given, (each) => {
    const text = checkId("a URL of etcd", each).trim();
    // It is not shown, since it may hold a password.
    if (text.includes("@")) refuse("give its user and password as options, and not in a URL");
    const [, protocol = scheme, host, port = CLIENT_PORT] =
      /^(?:(https?):\/\/)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?\/?$/i.exec(text) ?? [];
    if (host === undefined || Number(port) < 1 || Number(port) > 65_535)
      mismatch("a URL of etcd", "like http://HOST:2379", each);
    return { member: `${host}:${port}`, isSecure: protocol.toLowerCase() === "https" };
  });
}

function readTls(options: ReturnType<typeof checkOptions>): EtcdSettings["tls"] {
  const [ca, cert, key] = (["caFile", "certFile", "keyFile"] as const).map((name) => {
    const path = options[name];
    if (path === undefined) return undefined;
    try {
      const bytes = readIfAtMost(path, MAX_SMALL_MIB);
      if (bytes === undefined) throw new Error(`it is over the limit of ${MAX_SMALL_MIB} MiB`);
      if (!bytes.includes("-----BEGIN ")) throw new Error("it is not in PEM form");
      return bytes;
    } catch (error) {
      return refuse(`cannot read its ${name} ${show(path)}: ${messageOf(error)}`, [name]);
    }
  });
  try {
    createSecureContext({ ca, cert, key });
  } catch (error) {
    refuse(`cannot use its certFile with its keyFile: ${messageOf(error)}`, ["certFile"]);
  }
  return { ca, cert, key };
}

function refuse(problem: string, path?: FieldPath): never {
  throw new FairlotError("INVALID_ARGUMENT", `etcd: ${problem}`, { path });
}

/** Servers are told to connect to it, so it cannot stand for all addresses. */
function checkOutputHost(what: string, value: unknown): string {
  const host = checkId(what, value);
  return /^[0.:]+$/.test(host) ? mismatch(what, "one address or name of this machine", host) : host;
}
