import source from "#programs/allocator-snapshot";
import { takeSnapshot } from "../common/snapshot.js";
import * as wire from "../generated/allocator.js";
import type { Outcome } from "../kernel/channel.js";
import type { AllocatorLink } from "./link.js";
import { encoder } from "./snapshot-state.js";

export function snapshot(link: AllocatorLink): Outcome<Uint8Array> {
  const time = link.clock.now();
  return takeSnapshot(link, {
    dump: (read) => wire.dump(link, { now: time }, read),
    context: () => ({ time, settings: link.settings, skippedIds: link.skippedIds }),
    encoder,
    source,
  });
}
