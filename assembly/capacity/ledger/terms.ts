import { GPUS, KindFlag, NONE, NO_CONSTRAINTS, Status } from "../../../src/engine/kernel/protocol";
import { AskFlag, MAX_PLACED, Unstated, gpuPartOf } from "../../../src/engine/kernel/queue-protocol";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { Quantities } from "../../resources/quantities";
import { answerWith } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { roundUp } from "../config/arithmetic";
import { settings } from "../config/settings";
import { Ask } from "../state/ask";
import { Partition, partitions } from "../state/partition";
import { Preference } from "../state/preference";
import { Queue } from "../state/queue";

const bundle = new MutableBundle();
const size = new Quantities();

/** An ask as a call states it. */
export class Terms {
  gpuShare: f64 = 0;
  count: i32 = 0;
  order: i32 = 0;
  constraints: i32 = NO_CONSTRAINTS;
  flags: i32 = 0;
  estimateMs: f64 = Infinity;
  preference: Preference | null = null;

  constructor(
    readonly id: i32,
    public resources: FrozenBundle,
    public partition: Partition,
  ) {}

  static read(queue: Queue): Terms {
    const fallback = partitions.get(queue.rules.defaultPartition);
    const terms = new Terms(input.int(), FrozenBundle.of(readBundle(bundle)), fallback);
    terms.gpuShare = input.number();
    terms.count = input.int();
    terms.order = input.int();
    const partition = input.int();
    if (partition !== NONE) terms.partition = partitions.get(partition);
    terms.constraints = input.int();
    const flags = input.int();
    terms.flags = flags & ~AskFlag.HasRacks;
    terms.estimateMs = input.number();
    terms.preference = Preference.read((flags & AskFlag.HasRacks) !== 0);
    return terms;
  }

  /** Takes what is unstated from the ask that it adds to, or writes the status that says there is none. */
  inherit(ask: Ask | null, unstated: i32): bool {
    const lacksDemand = (unstated & Unstated.Demand) !== 0;
    if (ask === null) {
      if (lacksDemand) answerWith(Status.UnknownAsk, this.id);
      return !lacksDemand;
    }
    if (lacksDemand) {
      this.resources = ask.shape.resources;
      this.gpuShare = ask.shape.gpuShare;
    }
    this.flags |= ask.flags & unstated & (Unstated.Gang | Unstated.Master | Unstated.Strict);
    if ((unstated & Unstated.Order) !== 0) this.order = ask.order;
    if ((unstated & Unstated.Partition) !== 0) this.partition = ask.partition;
    if ((unstated & Unstated.Constraints) !== 0) this.constraints = ask.shape.constraints;
    if ((unstated & Unstated.Estimate) !== 0) this.estimateMs = ask.estimateMs;
    return true;
  }

  /** Writes the status that refuses a gang that no call could place. */
  isSmallEnough(addedTo: Ask | null): bool {
    const count = f64(this.count) + (addedTo === null ? 0 : addedTo.count);
    if ((this.flags & AskFlag.Gang) === 0 || count <= MAX_PLACED) return true;
    answerWith(Status.GangTooLarge, this.id);
    output.number(count);
    return false;
  }

  /** Rounds it to the minimum allocation, or writes the status that refuses it. */
  normalise(queue: Queue): bool {
    if (!queue.rules.mayUse(this.partition.id)) {
      output.int(Status.PartitionClosed);
      output.ints(this.id, queue.path, this.partition.id);
      return false;
    }
    size.setToBundle(this.resources, KindFlag.Scalar);
    size.adjust(GPUS, gpuPartOf(this.gpuShare));
    for (let i = 0; i < size.length; i++) {
      const maximum = maximumOf(queue, size.nameAt(i));
      if (size.amountAt(i) <= maximum) continue;
      output.int(Status.AskTooLarge);
      output.ints(this.id, queue.path, size.nameAt(i));
      output.number(size.amountAt(i));
      output.number(maximum);
      return false;
    }
    if (settings.minimum.isZero) return true;
    bundle.copy(this.resources);
    for (let name = 0; name < GPUS; name++) {
      const step = settings.minimum.lane(name);
      if (step === 0 || !settings.counts(name)) continue;
      bundle.setLane(name, min(roundUp(max(bundle.lane(name), step), step), maximumOf(queue, name)));
    }
    this.resources = FrozenBundle.of(bundle);
    return true;
  }

  writeInto(ask: Ask, isAdded: bool): void {
    ask.count = i32(min<i64>(i64(this.count) + (isAdded ? ask.count : 0), i32.MAX_VALUE));
    if ((this.flags & AskFlag.Master) !== 0) ask.count = min(ask.count, 1);
    ask.flags = this.flags;
    ask.order = this.order;
    ask.estimateMs = this.estimateMs;
    const known = ask.preference;
    const stated = this.preference;
    if (!isAdded || known === null) {
      ask.preference = stated;
    } else if (stated !== null) {
      known.agents.addAll(stated.agents);
      known.racks.addAll(stated.racks);
      known.hasRacks = known.hasRacks || stated.hasRacks;
    }
  }
}

/** The largest ask that the queue accepts. */
export function maximumOf(queue: Queue, name: i32): f64 {
  const own = queue.rules.maximumAllocation.get(name);
  return own === Infinity ? settings.maximum.get(name) : own;
}
