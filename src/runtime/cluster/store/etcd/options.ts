import { createSecureContext } from "node:tls";
import { checkPath } from "../../../agent/program.js";
import {
  checkBetween,
  checkFields,
  checkId,
  checkWholeBetween,
  isRecord,
  mismatch,
  show,
} from "../../../../engine/checks.js";
import { FairlotError } from "../../../../engine/errors.js";
import { MAX_SMALL_MIB, readIfAtMost } from "../../../../system/bounded-read.js";
import { messageOf } from "../../../../system/failures.js";
import type { EtcdOptions } from "../../types.js";

const FIELDS: (keyof EtcdOptions)[] = [
  ...(["urls", "prefix", "user", "password", "caFile", "certFile", "keyFile"] as const),
  ...(["leaseSeconds", "historySeconds"] as const),
];
const CLIENT_PORT = "2379";

export interface EtcdSettings {
  /** As HOST:PORT. */
  members: string[];
  prefix: string;
  login: { name: string; password: string } | undefined;
  tls: Record<"ca" | "cert" | "key", Buffer | undefined> | undefined;
  leaseSeconds: number;
  historySeconds: number;
}

export function checkEtcdOptions(value: unknown): EtcdSettings {
  const fields = checkFields("etcd", isRecord(value) ? value : { urls: value }, FIELDS);
  const { prefix = "/fairlot/", user, password, leaseSeconds = 10, historySeconds = 60 } = fields;
  const files = [fields.caFile, fields.certFile, fields.keyFile];
  const hasFiles = files.some((file) => file !== undefined);
  const urls = checkUrls(fields.urls, hasFiles ? "https" : "http");
  const isSecure = urls.some(({ isSecure }) => isSecure) || hasFiles;
  if (isSecure && !urls.every(({ isSecure }) => isSecure)) refuse("with TLS, all of its URLs must start with https://");
  if ((user === undefined) !== (password === undefined)) refuse("user and password go together");
  if ((fields.certFile === undefined) !== (fields.keyFile === undefined)) refuse("certFile and keyFile go together");
  if (password !== undefined && typeof password !== "string") refuse("password must be a string");
  return {
    members: urls.map(({ member }) => member),
    prefix: checkId("etcd.prefix", prefix).replace(/\/?$/, "/"),
    login: password === undefined ? undefined : { name: checkId("etcd.user", user), password },
    tls: isSecure ? readTls(fields) : undefined,
    leaseSeconds: checkWholeBetween("etcd.leaseSeconds", leaseSeconds, 2, 3600),
    historySeconds: checkBetween("etcd.historySeconds", historySeconds, 1, Infinity),
  };
}

function checkUrls(value: unknown, scheme: string): { member: string; isSecure: boolean }[] {
  const given: unknown = typeof value === "string" ? value.split(",") : value;
  if (!Array.isArray(given) || given.length === 0) mismatch("etcd", "URLs, or an object that has urls", value);
  return given.map((each) => {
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

function readTls(fields: Partial<Record<keyof EtcdOptions, unknown>>): EtcdSettings["tls"] {
  const [ca, cert, key] = (["caFile", "certFile", "keyFile"] as const).map((name) => {
    if (fields[name] === undefined) return undefined;
    const path = checkPath(`etcd.${name}`, fields[name]);
    try {
      const bytes = readIfAtMost(path, MAX_SMALL_MIB);
      if (bytes === undefined) throw new Error(`it is over the limit of ${MAX_SMALL_MIB} MiB`);
      if (!bytes.includes("-----BEGIN ")) throw new Error("it is not in PEM form");
      return bytes;
    } catch (error) {
      return refuse(`cannot read its ${name} ${show(path)}: ${messageOf(error)}`);
    }
  });
  try {
    createSecureContext({ ca, cert, key });
  } catch (error) {
    refuse(`cannot use its certFile with its keyFile: ${messageOf(error)}`);
  }
  return { ca, cert, key };
}

function refuse(problem: string): never {
  throw new FairlotError("INVALID_ARGUMENT", `etcd: ${problem}`);
}
