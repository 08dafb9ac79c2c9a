// While thousands of other leaves have their turn, a leaf's records leave the cache, and each is found through the one
// before. A leaf mostly goes on with the same ask, so it keeps their addresses, and its turn waits for all at once.
import { keepRead, readWhole } from "../../collections/prefetch";
import { Branch } from "../queues/branch";
import { User } from "../queues/users";
import { Application } from "../work/application";
import { Ask } from "../work/ask";
import { Stream } from "../work/stream";

/** Call when the ask has been served from that stream. @inline */
export function leaveTrail(ask: Ask, stream: Stream): void {
  const leaf = stream.leaf;
  const addresses = i32x4(
    changetype<i32>(ask),
    changetype<i32>(stream),
    changetype<i32>(ask.application),
    changetype<i32>(stream.user),
  );
  leaf.trail = leaf.isFifo && ask.count > 0 ? addresses : i32x4.splat(0);
}

/** Call at the start of the leaf's turn. @inline */
export function fetchTrail(leaf: Branch): void {
  const trail = leaf.trail;
  let read = readWhole<Stream>(changetype<usize>(leaf.children.first));
  read += readWhole<Ask>(i32x4.extract_lane(trail, 0)) + readWhole<Stream>(i32x4.extract_lane(trail, 1));
  read += readWhole<Application>(i32x4.extract_lane(trail, 2)) + readWhole<User>(i32x4.extract_lane(trail, 3));
  keepRead(read + leaf.scale.lane(0));
}
