import { setTimeout as sleep } from "node:timers/promises";
import type { Warning } from "../../engine/common/warning.js";
import { messageOf } from "../../system/failures.js";
import { bindAgent } from "./identity.js";
import { keys } from "./records.js";
import { Runner, type RunnerAgent } from "./runner.js";
import type { Closeable, Store } from "./store/store.js";

const RETRY_MS = 1000;
const LEFT =
  "the store was emptied or restored, or this agent was forgotten. " +
  "It has left the cluster without killing a task, and joins again once it can do so safely";

/** Keeps an agent in its cluster. If the store is replaced under it, it leaves, and joins again as a new process would. */
export class Membership implements Closeable {
  readonly #closed = new AbortController();
  #runner: Runner | undefined;
  #rejoining: Promise<void> | undefined;

  private constructor(
    private readonly store: Store,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** Call after `bindAgent`. */
  static async start(store: Store, worker: RunnerAgent, warn: (warning: Warning) => void): Promise<Membership> {
    const membership = new Membership(store, warn);
    await membership.#join(worker);
    return membership;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#rejoining;
    await this.#runner?.close();
  }

  async #join(worker: RunnerAgent): Promise<void> {
    // Once this is stored, the agent has also heard of all its assignments.
    if (worker.holder !== undefined) await this.store.commit([{ key: keys.mark(worker.agent.info.id), value: true }]);
    const starting: Promise<Runner> = Runner.start(this.store, worker, this.warn, () => {
      this.warn({ code: "STORE_REPLACED", message: LEFT });
      this.#rejoining = starting.then(
        () => this.#rejoin(worker),
        () => undefined,
      );
    });
    this.#runner = await starting;
  }

  async #rejoin(worker: RunnerAgent): Promise<void> {
    const { signal } = this.#closed;
    const { agent } = worker;
    await this.#runner?.close();
    this.#runner = undefined;
    for (let told = ""; ;) {
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return;
      try {
        await this.store.withdraw(keys.presence(agent.info.id));
        // A restore needs an empty store, so nothing is written until another process has opened it.
        const identity = await this.store.read(keys.identity);
        if (typeof identity !== "string") continue;
        const now = { ...worker, tasks: agent.tasks() };
        bindAgent(this.store, identity, now);
        await this.#join(now);
        return;
      } catch (error) {
        const message = messageOf(error);
        if (message !== told) this.warn({ code: "CANNOT_JOIN", message });
        told = message;
      }
    }
  }
}
