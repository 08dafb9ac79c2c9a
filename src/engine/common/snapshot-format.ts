// A snapshot is: the magic bytes, the format version (32 bits, big-endian), the engine's state as deflated JSON, and
// the SHA-256 of all that. The state is what users said and were given, never the kernel's memory, whose layout may
// change with any release.
import { limitExceeded, mismatch } from "../checks.js";
import { FairlotError } from "../errors.js";
import { deflate, inflate, isBytes, sha256 } from "../platform.js";

const MAGIC = new TextEncoder().encode("FAIRLOT\0");
const VERSION = 2;
const HEADER_BYTES = MAGIC.length + 4;
const CHECKSUM_BYTES = 32;
/** The JSON must fit in one string. */
const MAX_STATE_BYTES = 500 * 2 ** 20;

export function invalidSnapshot(flaw: string, cause?: unknown): FairlotError {
  return new FairlotError("INVALID_SNAPSHOT", `this snapshot cannot be restored: ${flaw}`, {
    path: ["restore"],
    cause,
  });
}

function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  return start.every((byte, index) => byte === bytes[index]);
}

function toJsonBytes(state: object): Uint8Array {
  try {
    const json = new TextEncoder().encode(JSON.stringify(state));
    if (json.length <= MAX_STATE_BYTES) return json;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  const limit = MAX_STATE_BYTES >> 20;
  return limitExceeded(`the state is more than the ${limit} MiB a snapshot can hold`, { limit });
}

export function sealSnapshot(state: object): Uint8Array {
  const packed = deflate(toJsonBytes(state));
  const bytes = new Uint8Array(HEADER_BYTES + packed.length + CHECKSUM_BYTES);
  bytes.set(MAGIC);
  new DataView(bytes.buffer).setUint32(MAGIC.length, VERSION);
  bytes.set(packed, HEADER_BYTES);
  bytes.set(sha256(bytes.subarray(0, -CHECKSUM_BYTES)), HEADER_BYTES + packed.length);
  return bytes;
}

export function openSnapshot(bytes: unknown): { version: number; state: unknown } {
  if (!isBytes(bytes)) {
    mismatch("restore", "the Uint8Array of a snapshot", bytes, { code: "INVALID_SNAPSHOT", path: ["restore"] });
  }
  if (!startsWith(bytes, MAGIC)) throw invalidSnapshot("it is not a Fairlot snapshot");
  const body = bytes.subarray(0, -CHECKSUM_BYTES);
  if (body.length < HEADER_BYTES || !startsWith(bytes.subarray(body.length), sha256(body))) {
    throw invalidSnapshot("it is damaged or cut short, since its checksum does not match");
  }
  const version = new DataView(body.buffer, body.byteOffset).getUint32(MAGIC.length);
  if (version < 1 || version > VERSION)
    throw invalidSnapshot(`it has format ${version}, and this release reads 1 to ${VERSION}; upgrade`);
  try {
    const json = new TextDecoder().decode(inflate(body.subarray(HEADER_BYTES), MAX_STATE_BYTES));
    return { version, state: JSON.parse(json) };
  } catch (cause) {
    throw invalidSnapshot("its content is not readable", cause);
  }
}
