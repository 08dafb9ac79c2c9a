// What a server does about its store by itself.
import { keys, toRecordChange } from "../cluster/records.js";
import { isLackOfRoom } from "../cluster/store/reserve.js";
import type { Store } from "../cluster/store/store.js";
import type { Log } from "./log.js";

const CHECK_MS = 1000;
const PROBE_KEY = "cluster/-/probe";
/** As large as a job can be. */
const PROBE_BYTES = 128 * 1024;

/** Logs who leads, and which agents come and go. */
export function logMembers(store: Store, log: Log): void {
  let known: string | undefined | null = null;
  store.follow(keys.leader, () => {
    const { leader } = store.status();
    if (leader !== known) log.info({ leader }, leader === undefined ? "no leader" : "leader elected");
    known = leader;
  });
  store.follow("agents/", (changes) => {
    for (const { kind, owner, value } of changes.map(toRecordChange)) {
      if (kind === "presence") log.info({ agentId: owner }, value ? "agent present" : "agent away");
    }
  });
}

/** Logs when the store fails and recovers, until the returned function is called. */
export function watchHealth(store: Store, log: Log): () => void {
  let hasFailed = false;
  const timer = setInterval(() => {
    const { kind, problem } = store.status();
    if (problem !== undefined && !hasFailed) log.error({ problem }, "store failed");
    if (problem === undefined && hasFailed) log.info("store recovered");
    hasFailed = problem !== undefined;
    if (hasFailed && kind === "embedded" && !isLackOfRoom(problem)) probe(store).catch(() => undefined);
  }, CHECK_MS);
  return () => clearInterval(timer);
}

/** The embedded store learns that its disk has room only by a write, and nobody sends one to a server that is not well. */
async function probe(store: Store): Promise<void> {
  await store.commit([{ key: PROBE_KEY, value: "-".repeat(PROBE_BYTES) }]);
  await store.commit([{ key: PROBE_KEY }]);
}
