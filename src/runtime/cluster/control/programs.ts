import type { JobRequest } from "../job-request.js";
import { type JobRecord, type RecordChange, keys } from "../records.js";
import type { Outbox } from "../store/outbox.js";

/** The program of a job that runs only once goes in its assignment, which spares the store a key. */
export function sharesProgram({ count, retries }: JobRequest): boolean {
  return count > 1 || retries > 0;
}

/** Gives an agent a job's program once, however many of the job's attempts it runs. */
export class Programs {
  /** The agents that have each, by its job's token. */
  readonly #agents = new Map<string, Set<string>>();

  constructor(private readonly outbox: Outbox) {}

  /** Also removes those of ended jobs, which the last controller had yet to do. */
  resume(records: readonly RecordChange[], open: readonly { record: JobRecord }[]): void {
    const programs = new Map(open.map(({ record }) => [record.token, record.request.program]));
    for (const { kind, key, owner, item: token, value } of records) {
      if (kind !== "program") continue;
      const program = programs.get(token);
      if (program) this.#agentsWith(token).add(owner);
      if (!program || program.timeoutSeconds !== value?.timeoutSeconds) this.outbox.send({ key, value: program });
    }
  }

  /** Call before the assignment is sent. */
  give({ request, token }: JobRecord, agentId: string): void {
    if (!sharesProgram(request) || this.#agentsWith(token).has(agentId)) return;
    this.#agentsWith(token).add(agentId);
    this.outbox.send({ key: keys.program(agentId, token), value: request.program });
  }

  /** Another queue may have given the job another time limit. */
  renew({ request, token }: JobRecord): void {
    for (const id of this.#agents.get(token) ?? [])
      this.outbox.send({ key: keys.program(id, token), value: request.program });
  }

  withdraw({ token }: JobRecord): void {
    for (const agentId of this.#agents.get(token) ?? []) this.outbox.send({ key: keys.program(agentId, token) });
    this.#agents.delete(token);
  }

  #agentsWith(token: string): Set<string> {
    const agents = this.#agents.get(token) ?? new Set();
    this.#agents.set(token, agents);
    return agents;
  }
}
