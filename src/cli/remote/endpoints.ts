// Which servers a command talks to, and with which token.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { pemIn } from "../../files/pem-file.js";
import { readSmallText } from "../../files/small-file.js";
import {
  SYSTEM_WORK_DIR,
  type ServerAddress,
  addressFileIn,
  defaultWorkDir,
  readAddress,
  socketIn,
  tokenFileIn,
} from "../../runtime/service/home.js";
import { isRunning } from "../../runtime/service/process-stamp.js";
import { messageOf } from "../../system/failures.js";
import { RemoteError } from "./remote-error.js";

const TOKEN_ADVICE =
  "pass --token-file FILE or set $FAIRLOT_TOKEN; an administrator gets one with `fairlot token create USER`";

export interface ConnectionFlags {
  server?: string;
  tokenFile?: string;
  caFile?: string;
  workDir?: string;
}

export interface Token {
  secret: string;
  /** Where it was read, for messages. */
  source: string;
  /** Whether it is the one that the local server has made. */
  isServersOwn?: boolean;
}

export interface Endpoint {
  /** It ends with a slash. */
  url: URL;
  /** None through the local server's socket, whose peer the kernel names. */
  token: Token | undefined;
  socketPath?: string;
  /** PEM, in the place of the usual authorities. */
  ca: string | undefined;
}

/**
 * Call the result before each request, since a local server may come back on another port. It keeps to one work
 * directory, so that a command cannot stray to another service meanwhile.
 */
export function endpointFinder(flags: ConnectionFlags): () => Endpoint[] {
  const { FAIRLOT_SERVER, FAIRLOT_TOKEN } = process.env;
  const { tokenFile, caFile } = flags;
  // A flag outranks the environment.
  const servers = flags.server ?? (flags.workDir === undefined ? FAIRLOT_SERVER || undefined : undefined);
  const urls = servers?.split(",").map(parseUrl);
  const ca = caFile === undefined ? undefined : readCertificates(caFile);
  const inEnvironment = (): Token | undefined => (FAIRLOT_TOKEN ? toToken(FAIRLOT_TOKEN, "$FAIRLOT_TOKEN") : undefined);
  const token = tokenFile === undefined ? inEnvironment() : readToken(tokenFile);
  const workDir = chooseWorkDir(flags.workDir);
  let address: ServerAddress | undefined;

  return () => {
    // The last one is kept, for its certificate and to tell that its server has ended.
    if (!(urls && token) || canRead(workDir)) address = readAddress(workDir) ?? address;
    const local = address && parseUrl(address.url);
    const chosen = urls ?? (local && [local]);
    if (!chosen) throw noServer(`there is no ${addressFileIn(workDir)}`);
    return chosen.map((url) => {
      const own = url.href === local?.href ? address : undefined;
      if (!token && !own) throw new Error(`there is no token for ${url.origin}; ${TOKEN_ADVICE}`);
      if (!token && own?.socket !== undefined && isAnothers(tokenFileIn(workDir))) {
        return { url, token, ca: undefined, socketPath: socketIn(workDir) };
      }
      // Only a server that was named, with a token that was given, is taken on trust.
      if (own && !(urls && token) && !isRunning(own))
        throw noServer(`that of ${workDir} (process ${own.pid}) has ended`);
      return {
        url,
        token: token ?? { ...readToken(tokenFileIn(workDir), `; ${TOKEN_ADVICE}`), isServersOwn: true },
        ca: ca ?? (own?.caFile === undefined ? undefined : readCertificates(own.caFile)),
      };
    });
  };
}

function isAnothers(file: string): boolean {
  const owner = statSync(file, { throwIfNoEntry: false })?.uid;
  return ![undefined, process.getuid?.()].includes(owner) && process.getuid?.() !== 0;
}

function noServer(evidence: string): RemoteError {
  const hint = "start one with `fairlot serve`, or name one with --server URL or --work-dir DIR";
  return new RemoteError("absent", `no server is running here, as ${evidence}; ${hint}`);
}

/** One that is named is never passed over for the system's. */
function chooseWorkDir(named: string | undefined): string {
  if (named !== undefined) return resolve(named);
  const own = defaultWorkDir();
  const candidates = process.env.FAIRLOT_WORK_DIR ? [] : [own, SYSTEM_WORK_DIR];
  const used = candidates.filter((folder) => existsSync(addressFileIn(folder)));
  return used.find(isServed) ?? used[0] ?? own;
}

function isServed(workDir: string): boolean {
  const address = canRead(workDir) ? readAddress(workDir) : undefined;
  return address !== undefined && isRunning(address);
}

/** A fault there must not stop a command that has both a server and a token. */
function canRead(workDir: string): boolean {
  try {
    readAddress(workDir);
    return true;
  } catch {
    return false;
  }
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url?.username || url?.password) throw new Error(`a server's URL cannot hold a token; ${TOKEN_ADVICE}`);
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new Error(`${JSON.stringify(text)} is not a server's URL, such as https://HOST:7420`);
  }
  return new URL(url.origin + url.pathname.replace(/\/?$/, "/"));
}

function readToken(file: string, hint = ""): Token {
  return toToken(readText("the token", file, hint), file);
}

function toToken(text: string, source: string): Token {
  const secret = text.trim();
  if (/^[!-~]{1,1000}$/.test(secret)) return { secret, source };
  throw new Error(`${source} must hold one token, and nothing else`);
}

function readCertificates(file: string): string {
  return pemIn(file, readText("the certificate", file), "CERTIFICATE");
}

function readText(what: string, file: string, hint = ""): string {
  try {
    return readSmallText(file);
  } catch (error) {
    const { cause } = error as Error;
    if (cause === undefined) throw error;
    const problem = /^[A-Z]+: ([^,]+)/.exec(messageOf(cause))?.[1] ?? messageOf(cause);
    throw new Error(`cannot read ${what} in ${file}: ${problem}${hint}`, { cause: error });
  }
}
