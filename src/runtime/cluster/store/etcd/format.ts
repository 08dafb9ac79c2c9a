// The key that says whose a prefix is, and in which format.
import { isRecord, show } from "../../../../engine/checks.js";
import { FairlotError } from "../../../../engine/errors.js";
import { FORMAT_VERSION, isKnownFormat, keys } from "../../records.js";
import { type Connection, valueOf } from "./connection.js";
import { PATIENCE_MS } from "./limits.js";

export function prefixError({ settings }: Connection, problem: string): FairlotError {
  return new FairlotError("STORAGE_FAILED", `the prefix ${show(settings.prefix)} in etcd ${problem}`);
}

export function isUnfinishedRestore(format: unknown): boolean {
  return isRecord(format) && "restore" in format;
}

export function checkFormat(connection: Connection, format: unknown): void {
  if (isUnfinishedRestore(format)) {
    throw prefixError(connection, "has a restore that has not ended; wait for it, or run `fairlot restore` again");
  }
  if (format === undefined) throw prefixError(connection, "has keys that are not Fairlot's; choose another");
  if (!isKnownFormat(format)) throw prefixError(connection, "is from a newer Fairlot; upgrade");
}

/** Takes an empty prefix, or brings one of an earlier format up to date. */
export async function preparePrefix(connection: Connection): Promise<void> {
  const current = { key: keys.format, value: FORMAT_VERSION };
  // The leases of processes that were killed get time to lapse.
  const giveUpAt = performance.now() + 1000 * (connection.settings.leaseSeconds + 2);
  for (;;) {
    const { succeeded, responses } = await connection.send("KV.Txn", {
      compare: [{ ...connection.isAt("", 0), ...connection.rangeOf("") }],
      success: [connection.operationOf(current)],
      failure: [{ request_range: { key: connection.keyOf(keys.format) } }],
    });
    if (succeeded) return;
    const found = responses[0]?.response_range.kvs[0];
    const format = found && valueOf(found);
    checkFormat(connection, format);
    if (!found || format === FORMAT_VERSION) return;
    // A process reads the format only at its start, so one that runs would go on, and ignore what it does not know.
    const live = await findLiveKey(connection);
    if (live === undefined) {
      await connection.putIfAt(found.mod_revision, current);
    } else if (performance.now() > giveUpAt) {
      const hint = "stop all of its servers and agents, whose tasks go on, and then start the new ones";
      throw prefixError(connection, `is in use by an earlier Fairlot, which holds ${show(live)}; ${hint}`);
    } else {
      await connection.pause();
    }
  }
}

/** A server that does not lead has no key, but would lead as soon as no other did. */
async function findLiveKey(connection: Connection): Promise<string | undefined> {
  for (const prefix of [keys.leader, "agents/"]) {
    const request = { ...connection.rangeOf(prefix), keys_only: true };
    const { kvs } = await connection.send("KV.Range", request, { tryMs: PATIENCE_MS });
    const names = kvs.map(({ key }) => key.toString().slice(connection.settings.prefix.length));
    const live = names.find((key) => key === keys.leader || key.endsWith("/presence"));
    if (live !== undefined) return live;
  }
  return undefined;
}
