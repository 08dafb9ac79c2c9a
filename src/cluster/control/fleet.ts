import type { SchedulerSync } from "../../scheduler/types.js";
import { Alarm } from "../../system/alarm.js";
import type { AgentRecord } from "../records.js";
import type { Placements } from "./placements.js";

/** Keeps the scheduler's agents in step with the stored ones. One that is away gets nothing, and in time is given up. */
export class Fleet {
  readonly #members = new Map<string, { partition: string | undefined; absence: Alarm }>();
  readonly #present = new Set<string>();

  constructor(
    private readonly scheduler: SchedulerSync,
    private readonly placements: Placements,
    private readonly graceSeconds: number,
    private readonly onLost: (agentId: string) => void,
  ) {}

  has(id: string): boolean {
    return this.#members.has(id);
  }

  isPresent(id: string): boolean {
    return this.#present.has(id);
  }

  /** For a new agent, or one that has changed. */
  enter({ info }: AgentRecord): void {
    const { id, resources, attributes, partition } = info;
    const known = this.#members.get(id);
    if (known && known.partition === partition) {
      this.scheduler.updateAgent(id, { resources, attributes });
      return;
    }
    this.remove(id);
    this.scheduler.addAgent({ id, resources, attributes, partition });
    this.placements.adoptOn(id, resources);
    this.#members.set(id, { partition, absence: new Alarm(() => this.onLost(id)) });
    this.notePresence(id, this.#present.has(id));
  }

  notePresence(id: string, isPresent: boolean): void {
    if (isPresent) this.#present.add(id);
    else this.#present.delete(id);
    const member = this.#members.get(id);
    if (!member) return;
    member.absence.set(isPresent ? Infinity : Date.now() + this.graceSeconds * 1000);
    if (isPresent) this.scheduler.activateAgent(id);
    else this.scheduler.deactivateAgent(id);
  }

  remove(id: string): void {
    this.#members.get(id)?.absence.clear();
    if (this.#members.delete(id)) this.scheduler.removeAgent(id);
  }

  close(): void {
    for (const { absence } of this.#members.values()) absence.clear();
  }
}
