import { MEM } from "../../../src/kernel/protocol";
import { AskFlag, Locality, Order } from "../../../src/kernel/queue-protocol";
import { Roster } from "../../collections/roster";
import { EMPTY_KEY, END } from "../../collections/sort-key";
import { Ranked } from "../../fairness/ranked";
import { UNIT } from "../../resources/entry";
import { QueueAgent } from "../agents/queue-agent";
import { ratioOf } from "../calculator";
import { Partition } from "../partition";
import { settings } from "../settings";
import { lasting } from "./appetite";
import { Application } from "./application";
import { Container } from "./container";
import { Preference } from "./preference";
import { Shape } from "./shape";
import { Stream } from "./stream";

/** Makes any order or priority positive. */
const OFFSET: i64 = 1 << 32;
const AFTER_SERIALS: u64 = 1 << 53;
/** An ask may never get what it wants, so room for more than this is made only as they come. */
const MOST_CONTAINERS_EXPECTED = 32;

/** An application's request for like containers. It lasts as long as the application, also when none is wanted. */
export class Ask extends Ranked {
  /** How many containers are still wanted. */
  count: i32 = 0;
  flags: i32 = 0;
  order: i32 = 0;
  estimateMs: f64 = Infinity;
  /** When it began to wait, or was last given a container. */
  waitingSince: f64 = 0;
  preference: Preference | null = null;
  readonly containers: Roster<Container>;

  // These four are a heartbeat's.
  reservations: Array<Container> | null = null;
  opportunities: f64 = 0;
  /** How often a reservation has been tried again since the latest new one. */
  retries: f64 = 0;
  borrowAttempts: f64 = 0;

  constructor(
    readonly id: i32,
    readonly application: Application,
    /** Its place among the application's asks. */
    readonly index: i32,
    public shape: Shape,
    public partition: Partition,
    firstCount: i32,
  ) {
    super(EMPTY_KEY);
    const capacity = max(1, min(firstCount, MOST_CONTAINERS_EXPECTED));
    this.containers = new Roster<Container>(offsetof<Container>("placeInAsk"), capacity);
  }

  /** Null unless it waits to be placed. */
  @inline
  get stream(): Stream | null {
    return changetype<Stream | null>(this.parent);
  }

  @inline
  is(flag: AskFlag): bool {
    return (this.flags & flag) !== 0;
  }

  @inline
  get batch(): i32 {
    return this.is(AskFlag.Gang) ? this.count : 1;
  }

  @inline
  get reservationCount(): i32 {
    const reservations = this.reservations;
    return reservations === null ? 0 : reservations.length;
  }

  @inline
  localityOf(agent: QueueAgent): Locality {
    const preference = this.preference;
    return preference === null ? Locality.OffSwitch : preference.localityOf(agent);
  }

  /** Call before it joins a stream. The name is a new one, since a stream may still rank by the old. */
  prepareRank(): void {
    const name = new StaticArray<i64>(3);
    name[0] = OFFSET + this.order;
    name[1] = this.index;
    name[2] = END;
    this.name = name;
    this.appetite = lasting(this.estimateMs);
    this.assess();
  }

  protected assess(): void {
    this.share = standingOf(this.application, this.partition);
    // Those that hold nothing take turns, or one with endless small asks would win each time and starve a gang.
    const lastTurn = this.share === 0 && settings.isExact ? this.application.lastContainerId : 0;
    this.tieBreak = lastTurn === 0 ? u64(this.application.serial) : AFTER_SERIALS + u64(lastTurn);
  }
}

/** An application with a lower standing is served first. */
export function standingOf(application: Application, partition: Partition): u64 {
  const order = application.queue.rules.order;
  if (order === Order.Fifo) return u64(OFFSET - application.priority);
  const used = settings.isExact ? ratioOf(application.used, partition.scale) : application.used.lane(MEM);
  if (order === Order.Fair) return reinterpret<u64>(used);
  let demand = application.used.lane(MEM);
  for (let i = 0; i < application.asks.length; i++) {
    demand += application.asks.at(i).shape.size.lane(MEM) * application.asks.at(i).count;
  }
  return reinterpret<u64>(demand === 0 ? used : used / Math.log2(1 + demand / UNIT));
}
