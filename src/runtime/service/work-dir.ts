import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { InputError } from "../../files/input-error.js";
import { GROUP_AND_OTHERS, readSecret } from "../../files/secret-file.js";
import { messageOf, tolerating } from "../../system/failures.js";
import { type LockedDirectory, lockDirectory } from "../../system/lock.js";
import { addressFileIn, type ServerAddress, tokenFileIn } from "./home.js";
import type { Log } from "./log.js";
import { ownStamp } from "./process-stamp.js";
import { isToken, isTokenId, newTokenId, type Tokens } from "./tokens.js";

export const ADMINISTRATOR = { user: "admin", admin: true };

/** Others may pass through a new one, whatever the umask: tasks to their sandboxes, and commands to server.json. */
export function prepareWorkDir(path: string, log: Log): void {
  try {
    if (mkdirSync(path, { recursive: true }) !== undefined) chmodSync(path, 0o711);
  } catch (cause) {
    const message = `cannot use ${show(path)} as workDir: ${messageOf(cause)}; choose another with --work-dir`;
    throw new FairlotError("STORAGE_FAILED", message, { cause });
  }
  const { mode, uid } = statSync(path);
  if ((mode & 0o002) === 0 && (uid === 0 || uid === process.getuid?.())) return;
  log.warn({ code: "WORK_DIR_SHARED" }, `another user can write to ${show(path)}, and so can take this process over`);
}

/** A server's own files: its administrator's token, and its address. */
export class ServerFiles {
  readonly #lock: LockedDirectory;
  #hasPublished = false;

  constructor(
    private readonly workDir: string,
    private readonly log: Log,
  ) {
    this.#lock = lockDirectory(workDir, "server");
  }

  /** Undefined if there is no file. */
  async readToken(): Promise<string | undefined> {
    const file = tokenFileIn(this.workDir);
    if (!existsSync(file)) return undefined;
    if (statSync(file).uid !== process.getuid?.()) {
      throw new InputError({ file }, "it belongs to another user; serve as that user, or choose another --work-dir");
    }
    const token = (await readSecret(file, GROUP_AND_OTHERS)).trim();
    if (!isToken(token)) throw new InputError({ file }, "this is not a token of Fairlot's; remove it to get a new one");
    return token;
  }

  /** The hash is stored first, so a crash leaves a file that is not valid, which the next start replaces. */
  async renewToken(tokens: Tokens): Promise<void> {
    const file = tokenFileIn(this.workDir);
    const { id, token } = await tokens.issue(ADMINISTRATOR, this.#tokenId());
    replaceFile(file, token, 0o600);
    this.log.info({ tokenId: id, file }, "administrator's token made");
  }

  /** A full disk must not keep the server from answering. */
  publish(address: Pick<ServerAddress, "url" | "caFile" | "socket">): void {
    const file = addressFileIn(this.workDir);
    try {
      // A killed server's file makes room for this one.
      rmSync(file, { force: true });
      replaceFile(file, JSON.stringify({ ...address, ...ownStamp() }), 0o644);
    } catch (error) {
      this.log.warn({ code: "STORAGE_FAILED" }, `${messageOf(error)}; commands may need --server`);
    }
    this.#hasPublished = true;
  }

  close(): void {
    if (this.#hasPublished) tolerating(["EROFS"], () => rmSync(addressFileIn(this.workDir), { force: true }));
    this.#lock.unlock();
  }

  /** Each of this server's tokens has the same, so that a new one replaces the last. */
  #tokenId(): string {
    const file = join(this.workDir, "server.id");
    const kept = tolerating(["ENOENT"], () => readFileSync(file, "utf8").trim()) ?? "";
    if (isTokenId(kept)) return kept;
    const id = newTokenId();
    replaceFile(file, id, 0o600);
    return id;
  }
}

function replaceFile(file: string, line: string, mode: number): void {
  const draft = `${file}.new`;
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, `${line}\n`, { flag: "wx", mode, flush: true });
    chmodSync(draft, mode);
    renameSync(draft, file);
  } catch (cause) {
    throw new FairlotError("STORAGE_FAILED", `cannot write ${show(file)}: ${messageOf(cause)}`, { cause });
  }
}
