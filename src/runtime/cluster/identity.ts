// Which cluster a store is, and which one an agent's tasks belong to.
import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { messageOf, tolerating } from "../../system/failures.js";
import { plural } from "../../wording/text.js";
import { keys, toRecordChange } from "./records.js";
import type { RunnerAgent } from "./runner.js";
import type { Store } from "./store/store.js";

/** A store that has none, as after a restore, gets a new one. */
export async function identityOf(store: Store): Promise<string> {
  return String(await store.ensure(keys.identity, randomUUID()));
}

/** An agent kills the tasks that its store has not assigned, so it refuses a store that is not theirs. */
export function bindAgent(store: Store, identity: string, worker: RunnerAgent): void {
  const file = join(worker.workDir, "cluster-id");
  const bound = tolerating(["ENOENT"], () => readFileSync(file, "utf8").trim());
  const running = worker.tasks.filter(({ state }) => state === "TASK_RUNNING");
  const refuse = (problem: string, causes: string): never => {
    const ways = `To keep them, give it the store that it had. To join anyway, which kills those that this store has not assigned`;
    throw new FairlotError("WORK_DIR_IN_USE", `${problem}: ${causes}. ${ways}, remove ${show(file)}`);
  };
  if (bound !== undefined && running.length > 0) {
    const has = (count: number): string => `this agent has ${plural(count, "running task")}`;
    if (bound !== identity) {
      refuse(`${has(running.length)} of another cluster`, "its etcd or prefix is wrong, or the store was restored");
    }
    // A copy that was made without Fairlot, such as etcd's own snapshot, has the same identity.
    const known = attemptsIn(store, worker.agent.info.id);
    const unknown = running.filter(({ id }) => !known.has(id)).length;
    const causes = "the store was restored, or the agent was forgotten or has another id";
    if (unknown > 0) refuse(`${has(unknown)} that the store does not know`, causes);
  }
  if (bound === identity) return;
  try {
    writeFileSync(`${file}.new`, `${identity}\n`, { flush: true });
    renameSync(`${file}.new`, file);
  } catch (cause) {
    throw new FairlotError("STORAGE_FAILED", `the agent cannot start: ${messageOf(cause)}`, { cause });
  }
}

function attemptsIn(store: Store, agentId: string): Set<string> {
  const ids = new Set<string>();
  const unfollow = store.follow(keys.work(agentId), (changes) => {
    for (const { kind, item } of changes.map(toRecordChange))
      if (kind === "assignment" || kind === "lost") ids.add(item);
  });
  unfollow();
  return ids;
}
