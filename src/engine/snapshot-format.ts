// A snapshot is: the magic bytes, the format version (32 bits, big-endian), the engine's state as deflated JSON, and
// the SHA-256 of all that. The state is what users said and were given, never the kernel's memory, whose layout may
// change with any release.
import { createHash } from "node:crypto";
import { types } from "node:util";
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import { mismatch } from "../checks.js";
import { FairlotError } from "../errors.js";

const MAGIC = Buffer.from("FAIRLOT\0");
const VERSION = 2;
const HEADER_BYTES = MAGIC.length + 4;
const CHECKSUM_BYTES = 32;
/** The JSON must fit in one string. */
const MAX_STATE_BYTES = 500 * 2 ** 20;

export function invalidSnapshot(flaw: string, cause?: unknown): FairlotError {
  return new FairlotError("INVALID_SNAPSHOT", `this snapshot cannot be restored: ${flaw}`, { cause });
}

function checksumOf(bytes: Uint8Array): Buffer {
  return createHash("sha256").update(bytes).digest();
}

function toJsonBytes(state: object): Buffer {
  try {
    const json = Buffer.from(JSON.stringify(state));
    if (json.length <= MAX_STATE_BYTES) return json;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new FairlotError(
    "LIMIT_EXCEEDED",
    `the state is more than the ${MAX_STATE_BYTES >> 20} MiB a snapshot can hold`,
  );
}

export function sealSnapshot(state: object): Uint8Array {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(VERSION, MAGIC.copy(header));
  const body = Buffer.concat([header, deflateRawSync(toJsonBytes(state), { level: constants.Z_BEST_SPEED })]);
  return new Uint8Array(Buffer.concat([body, checksumOf(body)]));
}

export function openSnapshot(value: unknown): { version: number; state: unknown } {
  if (!types.isUint8Array(value)) mismatch("restore", "the Uint8Array of a snapshot", value, "INVALID_SNAPSHOT");
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) throw invalidSnapshot("it is not a Fairlot snapshot");
  const body = bytes.subarray(0, -CHECKSUM_BYTES);
  if (body.length < HEADER_BYTES || !checksumOf(body).equals(bytes.subarray(body.length))) {
    throw invalidSnapshot("it is damaged or cut short, since its checksum does not match");
  }
  const version = body.readUInt32BE(MAGIC.length);
  if (version < 1 || version > VERSION)
    throw invalidSnapshot(`it has format ${version}, and this release reads 1 to ${VERSION}; upgrade`);
  try {
    const json = inflateRawSync(body.subarray(HEADER_BYTES), { maxOutputLength: MAX_STATE_BYTES }).toString();
    return { version, state: JSON.parse(json) };
  } catch (cause) {
    throw invalidSnapshot("its content is not readable", cause);
  }
}
