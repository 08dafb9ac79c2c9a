// Format 2 of a scheduler's state. docs/snapshots.md describes it; restore.ts reads it. JSON writes an infinity as null.
import { compareText } from "../checks.js";
import { BundleList } from "../common/bundle-list.js";
import { nameCounters } from "../common/counters.js";
import { sealSnapshot } from "../common/snapshot-format.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import type { SchedulerLink } from "./link.js";
import { COUNTERS } from "./metrics.js";

function toState(link: SchedulerLink, time: number, dump: wire.DumpResult): object {
  const bundles = new BundleList();
  for (const { queues } of dump.partitions) {
    for (const { users } of queues) users.sort((a, b) => compareText(a.user, b.user));
  }
  return {
    engine: "scheduler",
    time,
    settings: link.settings,
    counters: nameCounters(dump.counters, COUNTERS),
    skippedIds: link.skippedIds || undefined,
    agents: bundles.store(dump.agents),
    applications: dump.applications.map((application) => ({ ...application, asks: bundles.store(application.asks) })),
    containers: bundles.store(dump.containers),
    ...dump.driver,
    preemption: dump.preemption,
    workload: { ...dump.workload, patterns: bundles.store(dump.workload.patterns) },
    partitions: dump.partitions,
    bundles: bundles.texts,
  };
}

export function snapshot(link: SchedulerLink): Outcome<Uint8Array> {
  const now = link.clock.now();
  return wire.dump(link, {}, (dump) => sealSnapshot(toState(link, now, dump)));
}
