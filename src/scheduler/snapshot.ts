// Format 1 of a scheduler's state. docs/snapshots.md describes it; restore.ts reads it. JSON writes an infinity as null.
import { compareText } from "../checks.js";
import { readAgent } from "../engine/agents.js";
import { BundleList, storeAgent } from "../engine/bundle-list.js";
import { readCounters } from "../engine/counters.js";
import { sealSnapshot } from "../engine/snapshot-format.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import { AskFlag, ContainerFlag, QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { UNIT } from "../resources/amount.js";
import { readContainer } from "./containers.js";
import type { SchedulerLink } from "./link.js";
import { COUNTERS } from "./metrics.js";

class StateReader {
  readonly #bundles = new BundleList();
  readonly #link: SchedulerLink;
  readonly #results: Results;

  constructor(link: SchedulerLink, results: Results) {
    this.#link = link;
    this.#results = results;
  }

  read(time: number): object {
    const results = this.#results;
    return {
      engine: "scheduler",
      time,
      settings: this.#link.settings,
      counters: readCounters(results, COUNTERS),
      skippedIds: this.#link.skippedIds || undefined,
      agents: results.list(() => this.#readAgent()),
      applications: results.list(() => this.#readApplication()),
      containers: results.list(() => this.#readContainer()),
      preemption: this.#readPreemption(),
      workload: this.#readWorkload(),
      holds: results.list(() => ({
        applicationId: this.#readApplicationId(),
        askId: this.#readItem(),
        overtaken: results.next(),
        hasWay: results.flag(),
      })),
      bundles: this.#bundles.texts,
    };
  }

  #readItem(): string {
    return this.#link.readItem(this.#results);
  }

  #readApplicationId(): string {
    return this.#link.applications.idAt(this.#results.next());
  }

  #readResources(): number {
    return this.#bundles.indexOf(this.#link.readResources(this.#results));
  }

  #readConstraints(): unknown {
    return JSON.parse(this.#link.symbols.selectors.valueOf(this.#results.next()).json);
  }

  #readAgent(): object {
    const { serial, agent } = readAgent(this.#link, this.#results);
    return { ...storeAgent(this.#bundles, serial, agent), partition: this.#link.readPartition(this.#results) };
  }

  #readApplication(): object {
    const results = this.#results;
    return {
      id: this.#readApplicationId(),
      serial: results.next(),
      active: results.flag(),
      queue: this.#readItem(),
      user: this.#readItem(),
      priority: results.next(),
      lastContainerId: results.next(),
      asks: results.list(() => this.#readAsk()),
    };
  }

  #readAsk(): object {
    const results = this.#results;
    const terms = {
      id: this.#readItem(),
      resources: this.#readResources(),
      gpuShare: results.next() / UNIT || undefined,
      count: results.next(),
      order: results.next(),
      partition: this.#link.readPartition(results),
      constraints: this.#readConstraints(),
    };
    const flags = results.next();
    const readCounts = (): object =>
      Object.fromEntries(
        results.list((): [string, number] => [this.#readItem(), results.next()]).sort(([a], [b]) => compareText(a, b)),
      );
    return {
      ...terms,
      gang: (flags & AskFlag.Gang) !== 0,
      master: (flags & AskFlag.Master) !== 0,
      relaxLocality: (flags & AskFlag.Strict) === 0,
      estimateMs: results.next(),
      prefer: { agents: readCounts(), racks: readCounts() },
      waitingSince: results.next(),
      opportunities: results.next(),
      retries: results.next(),
      borrowAttempts: results.next(),
    };
  }

  #readContainer(): object {
    const results = this.#results;
    const container = readContainer(this.#link, results);
    const flags = results.next();
    return {
      ...container,
      resources: this.#bundles.indexOf(container.resources),
      reserved: (flags & ContainerFlag.Reserved) !== 0,
      borrowed: (flags & ContainerFlag.Borrowed) !== 0,
      preempted: (flags & ContainerFlag.Preempted) !== 0,
      startedAt: results.next(),
      endsAt: results.next(),
      markedAt: results.next(),
    };
  }

  #readPreemption(): object {
    const results = this.#results;
    return {
      lastRoundAt: results.next(),
      hasNews: results.flag(),
      maturesAt: results.next(),
      promised: results.list(() => this.#link.agents.idAt(results.next())),
    };
  }

  #readWorkload(): object {
    const results = this.#results;
    const readPattern = (): object => ({
      resources: this.#readResources(),
      constraints: this.#readConstraints(),
      seen: results.next(),
      weight: results.next(),
    });
    return { seenSinceWeighing: results.next(), period: results.next(), patterns: results.list(readPattern) };
  }
}

export function snapshot(link: SchedulerLink): Outcome<Uint8Array> {
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.ReadCounters).end();
  link.begin(Op.ListAgents).end();
  for (const op of [QueueOp.DumpApplications, QueueOp.DumpContainers, QueueOp.DumpHistory]) link.beginQueueOp(op).end();
  return link.channel.call((results) => sealSnapshot(new StateReader(link, results).read(now)));
}
