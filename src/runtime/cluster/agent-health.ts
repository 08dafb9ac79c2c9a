import { access } from "node:fs/promises";
import type { Agent } from "../agent/types.js";
import type { Warning } from "../../engine/common/warning.js";
import { Alarm } from "../../system/alarm.js";
import { newToken } from "./job-request.js";
import { keys } from "./records.js";
import type { Outbox } from "./store/outbox.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const MOST_MISSING_PATHS = 64;
/** The leader goes by circumstances, so its verdict does not stand for long. */
const SUSPICION_MS = 10 * 60_000;

/**
 * Drains an agent for as long as nothing can start on it. It goes by a trial of its own, so that no user's job can
 * drain a machine, however it fails. It also lifts the drain with which the leader answers a missing mount.
 */
export class AgentHealth {
  readonly #alarm = new Alarm(() => void this.isBroken());
  readonly #nextLook = new Alarm(() => void this.#look());
  readonly #suspicionEnds = new Alarm(() => this.#lift());
  /** What its latest tasks have lacked. */
  #missingPaths: string[] = [];
  #isSuspected = false;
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

  noteMissing(paths: readonly string[]): void {
    this.#missingPaths = [...new Set([...paths, ...this.#missingPaths])].slice(0, MOST_MISSING_PATHS);
  }

  /** Call when a fault is stored, which is the leader's unless a trial has failed. */
  noteFault(): void {
    if (this.#pauseMs !== undefined || this.#isSuspected) return;
    this.#isSuspected = true;
    const message = "this agent is drained, since it lacks the folders or programs of jobs that run elsewhere";
    this.warn({ code: "AGENT_BROKEN", message: `${message}; check its mounts` });
    this.#suspicionEnds.set(Date.now() + SUSPICION_MS);
    this.#nextLook.set(Date.now() + FIRST_PAUSE_MS);
  }

  /** It never rejects. By then, the fault is on its way to the store. */
  isBroken(): Promise<boolean> {
    return (this.#trial ??= this.#judge().finally(() => (this.#trial = undefined)));
  }

  close(): void {
    this.#isClosed = true;
    this.#isSuspected = false;
    for (const alarm of [this.#alarm, this.#nextLook, this.#suspicionEnds]) alarm.clear();
  }

  /** One at a time, since each look at a mount that hangs takes a thread for good. */
  async #look(): Promise<void> {
    for (const path of this.#missingPaths) {
      if (
        await access(path).then(
          () => true,
          () => false,
        )
      )
        this.#lift();
      if (!this.#isSuspected) return;
    }
    this.#nextLook.set(Date.now() + FIRST_PAUSE_MS);
  }

  #lift(): void {
    if (this.#isSuspected && this.#pauseMs === undefined) this.outbox.send({ key: keys.fault(this.agent.info.id) });
    this.#isSuspected = false;
    this.#missingPaths = [];
    this.#nextLook.clear();
    this.#suspicionEnds.clear();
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
