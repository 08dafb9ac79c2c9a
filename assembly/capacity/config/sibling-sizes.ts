// The rules for the sizes of siblings. The host checks those that one call states, and has the words for a breach.
import { NONE, PERCENT_TOLERANCE } from "../../../src/engine/kernel/constants";
import { Measure, QueueRules, QueueSize, SizedBy } from "../../generated/scheduler";
import { allotmentOf, isCapacity, sizeIn } from "./queue-rules";

export function doSizesAgree(siblings: Array<QueueRules>): bool {
  const named = new Set<i32>();
  for (let i = 0; i < siblings.length; i++) {
    addAll(named, siblings[i].sizes.keys());
    if (siblings[i].sizeInOthers !== null) named.add(NONE);
  }
  const partitions = named.values();
  for (let i = 0; i < partitions.length; i++) {
    const sizes = new Array<QueueSize>(0);
    for (let j = 0; j < siblings.length; j++) sizes.push(sizeIn(siblings[j], partitions[i]));
    if (!areOfOneKind(sizes) || !addUp(sizes)) return false;
  }
  return true;
}

function areOfOneKind(sizes: Array<QueueSize>): bool {
  return (
    !sizes.some((size: QueueSize): bool => size.sizedBy === SizedBy.Weight) ||
    !sizes.some((size: QueueSize): bool => isCapacity(size))
  );
}

function addUp(sizes: Array<QueueSize>): bool {
  const names = new Set<i32>();
  let total: f64 = 0;
  let hasParts = false;
  for (let i = 0; i < sizes.length; i++) {
    if (sizes[i].sizedBy === SizedBy.Percent) total += sizes[i].guarantee.others.value;
    if (sizes[i].sizedBy === SizedBy.Parts) hasParts = true;
    addAll(names, sizes[i].guarantee.byName.keys());
  }
  if (total < 100 - PERCENT_TOLERANCE && total > 0 && !hasParts) return false;
  const all = names.add(NONE).values();
  for (let i = 0; i < all.length; i++) if (percentIn(sizes, all[i]) > 100 + PERCENT_TOLERANCE) return false;
  return true;
}

function percentIn(sizes: Array<QueueSize>, name: i32): f64 {
  let percent: f64 = 0;
  for (let i = 0; i < sizes.length; i++) {
    const part = allotmentOf(sizes[i].guarantee, name);
    if (part.measure === Measure.Percent) percent += part.value;
  }
  return percent;
}

function addAll(set: Set<i32>, ids: Array<i32>): void {
  for (let i = 0; i < ids.length; i++) set.add(ids[i]);
}
