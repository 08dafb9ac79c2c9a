// A backup is gzipped JSON Lines: a header, and then each record as [key, value]. gzip's checksum covers all of it.
import { randomBytes } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { isRecord, show } from "../../../engine/checks.js";
import { FairlotError } from "../../../engine/errors.js";
import { codeOf, messageOf } from "../../../system/failures.js";
import { FORMAT_VERSION, isKnownFormat, toRecordChange } from "../records.js";
import type { Change } from "../store/store.js";

const KIND = "fairlot-backup";
const KEY = /^[!-~]+$/;
const CHUNK_LENGTH = 256 * 1024;
/** Far more than any record has. */
const LONGEST_LINE = 64 * 1024 * 1024;

export interface Backup {
  createdAt: number;
  /** In the order of making. */
  records: readonly Change[];
}

/** Only its owner can read it, and it appears whole or not at all. */
export async function writeBackup(file: string, backup: Backup): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString("hex")}.part`;
  try {
    if (existsSync(file)) throw new Error("it is there already; choose another name");
    await pipeline(chunksOf(backup), createGzip(), (bytes) => writeFile(draft, bytes, { flag: "wx", mode: 0o600 }));
    await flush(draft);
    await rename(draft, file);
    await flush(dirname(file));
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw new FairlotError("STORAGE_FAILED", `cannot write ${show(file)}: ${messageOf(cause)}`, { cause });
  }
}

/** All of it is checked before any of it is used. */
export async function readBackup(file: string): Promise<Backup> {
  let createdAt: number | undefined;
  const records = new Map<string, Change>();
  try {
    for await (const line of linesIn(file)) {
      if (createdAt === undefined) createdAt = checkHeader(parse(line));
      else {
        const record = checkRecord(parse(line), records.size + 2);
        records.set(record.key, record);
      }
    }
    return { createdAt: createdAt ?? checkHeader(undefined), records: [...records.values()] };
  } catch (cause) {
    const problem = codeOf(cause)?.startsWith("Z_")
      ? `it is damaged, cut short, or not from \`fairlot backup\` (${messageOf(cause)})`
      : messageOf(cause);
    throw new FairlotError("INVALID_FILE", `cannot restore ${show(file)}: ${problem}`, { cause });
  }
}

function* chunksOf({ createdAt, records }: Backup): Iterable<string> {
  let chunk = `${JSON.stringify({ kind: KIND, format: FORMAT_VERSION, createdAt })}\n`;
  for (const { key, value } of records) {
    chunk += `${JSON.stringify([key, value])}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

async function flush(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

/** Node's readline also breaks at U+2028, which JSON leaves as it is. */
async function* linesIn(file: string): AsyncIterable<string> {
  const text = createGunzip().setEncoding("utf8");
  // Its failure also ends `text`.
  pipeline(createReadStream(file), text).catch(() => undefined);
  let rest = "";
  for await (const chunk of text as AsyncIterable<string>) {
    const [first = "", ...others] = chunk.split("\n");
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? "";
    if (rest.length > LONGEST_LINE) throw new Error("it has a line that is too long to be a record");
    yield* lines;
  }
  if (rest !== "") yield rest;
}

/** The parser's own message would quote the line, which may hold a secret. */
function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function checkHeader(header: unknown): number {
  if (!isRecord(header) || header.kind !== KIND) throw new Error("it is not from `fairlot backup`");
  if (!isKnownFormat(header.format)) throw new Error("it is from a newer Fairlot; upgrade");
  if (typeof header.createdAt !== "number" || Number.isNaN(+new Date(header.createdAt))) throw damaged(1);
  return header.createdAt;
}

function checkRecord(pair: unknown, line: number): Change {
  const [key, value] = Array.isArray(pair) ? (pair as unknown[]) : [];
  if (typeof key !== "string" || !KEY.test(key) || value === undefined) throw damaged(line);
  try {
    toRecordChange({ key });
  } catch {
    throw damaged(line);
  }
  return { key, value };
}

function damaged(line: number): Error {
  return new Error(`it is damaged at line ${line}`);
}
