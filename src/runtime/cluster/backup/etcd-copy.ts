// All records of a prefix in etcd, out and in.
import { randomUUID } from "node:crypto";
import type { IRequestOp } from "etcd3";
import { FORMAT_VERSION, keys, toRecordChange } from "../records.js";
import { Connection, valueOf } from "../store/etcd/connection.js";
import { checkFormat, isUnfinishedRestore, prefixError } from "../store/etcd/format.js";
import { MOST_BYTES, MOST_OPERATIONS, PATIENCE_MS } from "../store/etcd/limits.js";
import { Mirror } from "../store/etcd/mirror.js";
import type { EtcdSettings } from "../store/etcd/options.js";
import type { Change } from "../store/store.js";

/** As of one revision. It writes nothing. */
export async function readPrefix(settings: EtcdSettings): Promise<readonly Change[]> {
  const connection = new Connection(settings);
  try {
    const mirror = new Mirror(connection, "");
    await mirror.open();
    let records: readonly Change[] = [];
    mirror.follow("", (all) => (records = all))();
    if (records.length === 0) throw prefixError(connection, "is empty; give the server's --config");
    checkFormat(connection, mirror.get(keys.format)?.value);
    return records.filter(({ key }) => mirror.get(key)?.lease === "0");
  } finally {
    connection.close();
  }
}

/**
 * Only into a prefix that is empty, or that an earlier restore left unfinished. It takes many transactions, so until
 * the last the format's key holds a mark, which keeps servers and agents out, and which each transaction requires.
 */
export async function fillPrefix(settings: EtcdSettings, records: readonly Change[]): Promise<void> {
  const connection = new Connection(settings);
  const key = connection.keyOf(keys.format);
  const mark = { restore: randomUUID() };
  const value = Buffer.from(JSON.stringify(mark));
  const commit = async (success: IRequestOp[]): Promise<boolean> => {
    const compare = [{ key, target: "Value", result: "Equal", value } as const];
    return (await connection.send("KV.Txn", { compare, success }, { tryMs: PATIENCE_MS })).succeeded;
  };
  const overtaken = (): Error => prefixError(connection, "was changed by another during the restore");
  try {
    await claim(connection, mark);
    const all = connection.rangeOf("");
    const others = [
      { key: all.key, range_end: key },
      { key: Buffer.concat([key, Buffer.alloc(1)]), range_end: all.range_end },
    ];
    if (!(await commit(others.map((range) => ({ request_delete_range: range }))))) throw overtaken();
    for (const batch of batchesOf(records)) {
      if (!(await commit(batch.map((record) => connection.operationOf(record))))) throw overtaken();
    }
    if (await commit([connection.operationOf({ key: keys.format, value: FORMAT_VERSION })])) return;
    throw prefixError(connection, "may have been changed by another as the restore ended; see whether it serves");
  } finally {
    connection.close();
  }
}

async function claim(connection: Connection, mark: object): Promise<void> {
  const marking = { key: keys.format, value: mark };
  const { succeeded, responses } = await connection.send("KV.Txn", {
    compare: [{ ...connection.isAt("", 0), ...connection.rangeOf("") }],
    success: [connection.operationOf(marking)],
    failure: [{ request_range: { key: connection.keyOf(keys.format) } }],
  });
  if (succeeded) return;
  const found = responses[0]?.response_range.kvs[0];
  if (!found || !isUnfinishedRestore(valueOf(found))) {
    const hint = "choose another, or stop its servers and agents and empty it with `etcdctl del --prefix`";
    throw prefixError(connection, `has keys, which a restore never replaces; ${hint}`);
  }
  await connection.putIfAt(found.mod_revision, marking);
}

/** The keys of one transaction are read back sorted, and the order of jobs is their place in the queue. */
function* batchesOf(records: readonly Change[]): Iterable<Change[]> {
  let batch: Change[] = [];
  let bytes = 0;
  let lastJob = "";
  for (const record of records) {
    const size = Buffer.byteLength(JSON.stringify([record.key, record.value]));
    const isJob = toRecordChange(record).kind === "job";
    const isFull = batch.length === MOST_OPERATIONS || bytes + size > MOST_BYTES;
    if (batch.length > 0 && (isFull || (isJob && record.key < lastJob))) {
      yield batch;
      [batch, bytes, lastJob] = [[], 0, ""];
    }
    batch.push(record);
    bytes += size;
    if (isJob) lastJob = record.key;
  }
  if (batch.length > 0) yield batch;
}
