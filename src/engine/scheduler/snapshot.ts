import source from "#programs/scheduler-snapshot";
import { takeSnapshot } from "../common/snapshot.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import type { SchedulerLink } from "./link.js";
import { encoder } from "./snapshot-state.js";

export function snapshot(link: SchedulerLink): Outcome<Uint8Array> {
  const time = link.clock.now();
  return takeSnapshot(link, {
    dump: (read) => wire.dump(link, {}, read),
    context: () => ({ time, settings: link.inForce.current, skippedIds: link.skippedIds }),
    encoder,
    source,
  });
}
