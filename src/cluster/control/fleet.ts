import { isDeepStrictEqual } from "node:util";
import { show } from "../../checks.js";
import type { Warning } from "../../engine/warning.js";
import { FairlotError } from "../../errors.js";
import type { SchedulerSync } from "../../scheduler/types.js";
import { Alarm } from "../../system/alarm.js";
import { type AgentRecord, keys } from "../records.js";
import type { Outbox } from "../store/outbox.js";
import type { Placements } from "./placements.js";

interface Member {
  record: AgentRecord;
  isPresent: boolean;
  absence: Alarm;
}

/** Keeps the scheduler's agents in step with the stored ones. One that is away gets nothing, and in time is given up. */
export class Fleet {
  readonly #members = new Map<string, Member>();
  readonly #drained = new Set<string>();

  constructor(
    private readonly scheduler: SchedulerSync,
    private readonly placements: Placements,
    private readonly outbox: Outbox,
    private readonly settings: { agentGraceSeconds: number; warn: (warning: Warning) => void },
    private readonly onLost: (agentId: string, cause: string) => void,
  ) {}

  holderOf(id: string): string | undefined {
    return this.#members.get(id)?.record.holder;
  }

  /** For a new agent, or one that has changed. A new one is away until its presence is noted. */
  enter(record: AgentRecord): void {
    const { id, resources, attributes, partition } = record.info;
    const known = this.#members.get(id);
    if (known && known.record.info.partition === partition) {
      known.record = record;
      this.scheduler.updateAgent(id, { resources, attributes });
      return;
    }
    this.#remove(id);
    this.scheduler.addAgent({ id, resources, attributes, partition });
    this.placements.adoptOn(id, resources);
    this.#members.set(id, { record, isPresent: false, absence: new Alarm(() => this.#giveUp(id)) });
    this.notePresence(id, undefined);
  }

  notePresence(id: string, record: AgentRecord | undefined): void {
    const known = this.#members.get(id)?.record;
    if (record && !isDeepStrictEqual(known, record)) {
      if (known && known.holder !== record.holder) this.onLost(id, "was replaced by another of that id");
      this.#admit(record);
    }
    const member = this.#members.get(id);
    if (!member) return;
    member.isPresent = record !== undefined;
    member.absence.set(record ? Infinity : Date.now() + this.settings.agentGraceSeconds * 1000);
    this.#review(id);
  }

  noteDrain(id: string, isDrained: boolean): void {
    if (isDrained) this.#drained.add(id);
    else this.#drained.delete(id);
    this.#review(id);
  }

  close(): void {
    for (const { absence } of this.#members.values()) absence.clear();
  }

  /** One machine's mistaken options must not stop the leader, nor be stored for the next. */
  #admit(record: AgentRecord): void {
    const { id } = record.info;
    try {
      this.enter(record);
      this.outbox.send({ key: keys.agent(id), value: record });
    } catch (error) {
      if (!(error instanceof FairlotError) || error.code === "ENGINE_FAILED") throw error;
      this.settings.warn({ code: "AGENT_REFUSED", message: `agent ${show(id)} gets no tasks: ${error.message}` });
      this.#giveUp(id, "came back with options that were refused");
    }
  }

  #review(id: string): void {
    const member = this.#members.get(id);
    if (member?.isPresent && !this.#drained.has(id)) this.scheduler.activateAgent(id);
    else if (member) this.scheduler.deactivateAgent(id);
  }

  #giveUp(id: string, cause = "was away for too long"): void {
    this.onLost(id, cause);
    this.#remove(id);
    this.outbox.send({ key: keys.agent(id) });
  }

  #remove(id: string): void {
    this.#members.get(id)?.absence.clear();
    if (this.#members.delete(id)) this.scheduler.removeAgent(id);
  }
}
