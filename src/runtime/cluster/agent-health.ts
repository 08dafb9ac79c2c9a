import type { Agent } from "../agent/types.js";
import type { Warning } from "../../engine/common/warning.js";
import { Alarm } from "../../system/alarm.js";
import { newToken } from "./job-request.js";
import { keys } from "./records.js";
import type { Outbox } from "./store/outbox.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/**
 * Drains an agent for as long as nothing can start on it. It goes by a trial of its own, so that no user's job can
 * drain a machine, however it fails.
 */
export class AgentHealth {
  readonly #alarm = new Alarm(() => void this.isBroken());
  #trial: Promise<boolean> | undefined;
  /** Set while the agent is drained. */
  #pauseMs: number | undefined;
  #isClosed = false;

  constructor(
    private readonly agent: Agent,
    private readonly outbox: Outbox,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** For an agent that an earlier process has left drained. */
  resume(): void {
    this.#pauseMs = FIRST_PAUSE_MS;
    this.#alarm.set(0);
  }

  /** It never rejects. By then, the fault is on its way to the store. */
  isBroken(): Promise<boolean> {
    return (this.#trial ??= this.#judge().finally(() => (this.#trial = undefined)));
  }

  close(): void {
    this.#isClosed = true;
    this.#alarm.clear();
  }

  async #judge(): Promise<boolean> {
    const spec = { id: `trial-${newToken()}`, command: ["/bin/sh", "-c", ":"], resources: "cpus:0.001" };
    const result = await this.agent.launch(spec).then(
      ({ finished }) => finished,
      () => undefined,
    );
    if (this.#isClosed) return false;
    const key = keys.fault(this.agent.info.id);
    if (result?.reason !== "REASON_LAUNCH_FAILED") {
      if (this.#pauseMs !== undefined) this.outbox.send({ key });
      this.#pauseMs = undefined;
      return false;
    }
    if (this.#pauseMs === undefined) {
      const value = `nothing can start on it: ${result.message ?? ""}`;
      this.outbox.send({ key, value });
      this.warn({ code: "AGENT_BROKEN", message: `this agent is drained until it is mended, since ${value}` });
    }
    this.#pauseMs = this.#pauseMs === undefined ? FIRST_PAUSE_MS : Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    this.#alarm.set(Date.now() + this.#pauseMs);
    return true;
  }
}
