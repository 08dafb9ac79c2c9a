import { NONE } from "../../../src/engine/kernel/protocol";
import { DEFAULT_PARTITION, Order } from "../../../src/engine/kernel/queue-protocol";
import { UNIT } from "../../resources/entry";
import { Quantities } from "../../resources/quantities";
import { readQuantities } from "../../wire/codec";
import { input } from "../../wire/words";
import { QueueSize } from "./portion";

/** All that is configured for one queue, with what it inherits filled in. It reads itself from the wire. */
export class QueueRules {
  readonly path: i32 = input.int();
  readonly parentIndex: i32 = input.int();
  readonly aliases: Array<i32> = readInts(input.int());
  readonly priority: i32 = input.int();
  readonly order: Order = input.int();
  readonly goesByPriority: bool = input.flag();
  readonly minimumUserPercent: f64 = input.number();
  readonly userLimitFactor: f64 = input.number();
  /** In thousandths, so that their sums are exact. */
  readonly userWeights: Map<i32, f64> = readWeights();
  readonly maxApplications: f64 = input.number();
  readonly maxActive: f64 = input.number();
  readonly masterPercent: f64 = input.number();
  readonly maximumAllocation: Quantities = readQuantities(Quantities.unlimited());
  readonly defaultPriority: f64 = input.number();
  readonly isStopped: bool = input.flag();
  readonly isPreemptable: bool = input.flag();
  /** Null for all. */
  readonly accessible: Array<i32> | null = readAccessible();
  readonly defaultPartition: i32 = input.int();
  /** By partition, and under NONE for the other named ones. */
  readonly sizes: Map<i32, QueueSize> = readSizes();

  weightOf(user: i32): f64 {
    return this.userWeights.has(user) ? this.userWeights.get(user) : UNIT;
  }

  mayUse(partition: i32): bool {
    const accessible = this.accessible;
    return partition === DEFAULT_PARTITION || accessible === null || accessible.includes(partition);
  }

  sizeIn(partition: i32): QueueSize {
    const sizes = this.sizes;
    return sizes.get(sizes.has(partition) ? partition : sizes.has(NONE) ? NONE : DEFAULT_PARTITION);
  }
}

function readInts(count: i32): Array<i32> {
  const ints = new Array<i32>(count);
  for (let i = 0; i < count; i++) ints[i] = input.int();
  return ints;
}

function readAccessible(): Array<i32> | null {
  const count = input.int();
  return count === NONE ? null : readInts(count);
}

function readWeights(): Map<i32, f64> {
  const weights = new Map<i32, f64>();
  for (let left = input.int(); left > 0; left--) weights.set(input.int(), input.number());
  return weights;
}

function readSizes(): Map<i32, QueueSize> {
  const sizes = new Map<i32, QueueSize>();
  sizes.set(DEFAULT_PARTITION, QueueSize.read());
  for (let left = input.int(); left > 0; left--) sizes.set(input.int(), QueueSize.read());
  return sizes;
}
