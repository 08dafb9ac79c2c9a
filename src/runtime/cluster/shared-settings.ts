import { isDeepStrictEqual } from "node:util";
import type { Warning } from "../../engine/common/warning.js";
import { type Policy, readPolicy } from "./policy.js";
import { keys } from "./records.js";
import type { Store } from "./store/store.js";

/**
 * A server that starts on a shared store gives it settings only if it has none. Its own may be stale, or meant for
 * another cluster, so replacing them is an act of its own.
 */
export async function offerSettings(store: Store, policy: Policy, warn: (warning: Warning) => void): Promise<void> {
  const stored = readPolicy((await store.ensure(keys.settings, policy)) as object);
  await store.catchUp(keys.settings);
  const own = readPolicy(policy);
  const names = Object.keys({ ...stored, ...own }) as (keyof Policy)[];
  const differing = names.filter((name) => !isDeepStrictEqual(stored[name], own[name]));
  if (differing.length === 0) return;
  const problem = `the cluster keeps its settings, which differ from this server's in ${differing.join(", ")}`;
  const hint = "to replace them, run `fairlot queues --reload` against this server, or call configure()";
  warn({ code: "SETTINGS_DIFFER", message: `${problem}; ${hint}` });
}
