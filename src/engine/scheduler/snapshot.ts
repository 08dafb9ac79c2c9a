// Format 2 of a scheduler's state. docs/snapshots.md describes it; restore.ts reads it. JSON writes an infinity as null.
import { compareText } from "../checks.js";
import { readAgent } from "../common/agents.js";
import { BundleList, storeAgent } from "../common/bundle-list.js";
import { readCounters } from "../common/counters.js";
import { sealSnapshot } from "../common/snapshot-format.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import { AskFlag, ContainerFlag, QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { LOCALITIES, readBeneficiary, readContainer } from "./containers.js";
import type { SchedulerLink } from "./link.js";
import { COUNTERS } from "./metrics.js";

/** In the order of Yield. */
export const YIELDS = ["never", "now", "before"] as const;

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
      decidedBy: results.flag() ? "heartbeat" : "schedule",
      steppedAt: results.next(),
      preemption: { lastRoundAt: results.next(), hasNews: results.flag(), maturesAt: results.next() },
      workload: this.#readWorkload(),
      partitions: results.list(() => this.#readPartition()),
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
      lastTurn: results.next(),
      servedAt: results.next(),
      asks: results.list(() => this.#readAsk()),
    };
  }

  #readAsk(): object {
    const results = this.#results;
    const terms = {
      id: this.#readItem(),
      resources: this.#readResources(),
      gpuShare: results.next() || undefined,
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
      heldSince: results.next(),
      endlessBefore: results.next(),
      liftings: results.next(),
      yielded: YIELDS[results.next()],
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
      bare: (flags & ContainerFlag.Bare) !== 0,
      startedAt: results.next(),
      endsAt: results.next(),
      markedAt: results.next(),
      ...readBeneficiary(this.#link, results),
    };
  }

  #readPartition(): object {
    const results = this.#results;
    return {
      partition: this.#link.readPartition(results),
      endlessBefore: results.next(),
      runTimes: results.list(() => results.next()),
      queues: results.list(() => this.#readUsage()),
      holds: results.list(() => ({ ...this.#readPlan(), startsAt: results.next() })),
      claims: results.list(() => ({ ...this.#readPlan(), victims: results.list(() => results.next()) })),
    };
  }

  #readUsage(): object {
    const results = this.#results;
    const readTurn = (): object => ({ usage: results.next(), unservedMs: results.next(), longRunMs: results.next() });
    const own = {
      queue: this.#readItem(),
      ...readTurn(),
      served: results.next(),
      heldMs: results.next(),
      endedAt: results.next(),
    };
    const users = results.list(() => ({ user: this.#readItem(), ...readTurn() }));
    return { ...own, users: users.sort((a, b) => compareText(a.user, b.user)) };
  }

  #readPlan(): object {
    const results = this.#results;
    const readSpot = (): object => ({
      askId: this.#readItem(),
      agentId: this.#link.agents.idAt(results.next()),
      locality: LOCALITIES[results.next()],
      gpuIndices: results.list(() => results.next()),
    });
    return { applicationId: this.#readApplicationId(), askId: this.#readItem(), spots: results.list(readSpot) };
  }

  #readWorkload(): object {
    const results = this.#results;
    const readPattern = (): object => ({
      resources: this.#readResources(),
      gpuThousandths: results.next(),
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
  for (const op of [QueueOp.DumpApplications, QueueOp.DumpContainers, QueueOp.DumpHistory, QueueOp.DumpPartitions])
    link.beginQueueOp(op).end();
  return link.channel.call((results) => sealSnapshot(new StateReader(link, results).read(now)));
}
