import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { show } from "../../../engine/checks.js";
import type { Warning } from "../../../engine/common/warning.js";
import { FairlotError } from "../../../engine/errors.js";
import type { SchedulerSync } from "../../../engine/scheduler/types.js";
import { Alarm } from "../../../system/alarm.js";
import { type AgentRecord, keys } from "../records.js";
import type { Outbox } from "../store/outbox.js";
import type { Store } from "../store/store.js";
import type { PlacedTasks } from "./placed-tasks.js";

const RETRY_MS = 1000;

interface Member {
  record: AgentRecord;
  isPresent: boolean;
  /** Infinity while it is present. */
  giveUpAt: number;
  absence: Alarm;
}

/** Keeps the scheduler's agents in step with the stored ones. One that is away gets nothing, and in time is given up. */
export class AgentRegistry {
  readonly #members = new Map<string, Member>();
  readonly #drained = new Set<string>();

  constructor(
    private readonly scheduler: SchedulerSync,
    private readonly placements: PlacedTasks,
    private readonly store: Pick<Store, "catchUp">,
    private readonly outbox: Outbox,
    private readonly settings: { agentGraceSeconds: number; warn: (warning: Warning) => void },
    private readonly onLost: (agentId: string, cause: string) => void,
  ) {}

  /** Where tasks on other machines reach it. */
  addressOf(id: string): string {
    const record = this.#members.get(id)?.record;
    return record?.info.attributes.address ?? record?.host ?? id;
  }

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
    this.#members.set(id, {
      record,
      isPresent: false,
      giveUpAt: Infinity,
      absence: new Alarm(() => void this.#confirmAbsence(id)),
    });
    this.notePresence(id, undefined);
  }

  notePresence(id: string, record: AgentRecord | undefined): void {
    const known = this.#members.get(id)?.record;
    if (record && !isDeepStrictEqual(known, record)) {
      if (known && known.holder !== record.holder) this.onLost(id, "was rebooted, or replaced by another of that id");
      this.#admit(record);
    }
    const member = this.#members.get(id);
    if (!member) return;
    member.isPresent = record !== undefined;
    member.giveUpAt = record ? Infinity : Date.now() + this.settings.agentGraceSeconds * 1000;
    member.absence.set(member.giveUpAt);
    this.#review(id);
  }

  noteDrain(id: string, isDrained: boolean): void {
    if (isDrained) this.#drained.add(id);
    else this.#drained.delete(id);
    this.#review(id);
  }

  close(): void {
    for (const { absence } of this.#members.values()) absence.clear();
    this.#members.clear();
  }

  /** No agent can come back while the store is away, so after that it gets its grace period anew. */
  async #confirmAbsence(id: string): Promise<void> {
    const isDue = (): boolean => (this.#members.get(id)?.giveUpAt ?? Infinity) <= Date.now();
    let wasCutOff = false;
    while (isDue()) {
      const isInTouch = await this.store.catchUp(keys.presence(id)).then(
        () => true,
        () => false,
      );
      if (!isDue()) return;
      if (!isInTouch) await sleep(RETRY_MS, undefined, { ref: false });
      else if (wasCutOff) this.notePresence(id, undefined);
      else this.#giveUp(id);
      wasCutOff = !isInTouch;
    }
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
