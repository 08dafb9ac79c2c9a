import { Locality } from "../../../src/engine/kernel/queue-protocol";
import { input, output } from "../../wire/words";
import { Partition } from "./partition";
import { QueueAgent, agentsByName, inOrderOfJoining } from "./queue-agent";

/** How many containers are still wanted in each of some places. */
export class Counts {
  /** How many places have any left. */
  entries: i32 = 0;
  readonly byPlace: Map<i32, f64> = new Map<i32, f64>();

  static read(count: i32): Counts {
    const counts = new Counts();
    for (let left = count; left > 0; left--) counts.add(input.int(), input.number());
    return counts;
  }

  write(): void {
    const places = this.byPlace.keys();
    output.int(places.length);
    for (let i = 0; i < places.length; i++) {
      output.int(places[i]);
      output.number(this.of(places[i]));
    }
  }

  of(place: i32): f64 {
    return this.byPlace.has(place) ? this.byPlace.get(place) : 0;
  }

  add(place: i32, change: f64): void {
    const before = this.of(place);
    this.byPlace.set(place, before + change);
    this.entries += i32(before + change > 0) - i32(before > 0);
  }

  addAll(other: Counts): void {
    const places = other.byPlace.keys();
    for (let i = 0; i < places.length; i++) this.add(places[i], other.of(places[i]));
  }
}

/** The agents and racks that an ask prefers. */
export class Preference {
  constructor(
    readonly agents: Counts,
    readonly racks: Counts,
    /** As in Hadoop, a preferred agent then counts only while its rack does. */
    public hasRacks: bool,
  ) {}

  /** Null if it names no place. */
  static read(hasRacks: bool): Preference | null {
    const agentCount = input.int();
    const agents: Counts | null = agentCount === 0 ? null : Counts.read(agentCount);
    const rackCount = input.int();
    if (agents === null && rackCount === 0) return null;
    return new Preference(agents === null ? new Counts() : agents, Counts.read(rackCount), hasRacks);
  }

  localityOf(agent: QueueAgent): Locality {
    const isRackWanted = this.racks.of(agent.rack) > 0;
    if (this.agents.of(agent.name) > 0 && (isRackWanted || !this.hasRacks)) return Locality.Node;
    return isRackWanted ? Locality.Rack : Locality.OffSwitch;
  }

  /** The agents that it names in the partition, in the order of joining. */
  agentsIn(partition: Partition): Array<QueueAgent> {
    const names = this.agents.byPlace.keys();
    const agents = new Array<QueueAgent>(0);
    for (let i = 0; i < names.length; i++) {
      if (agentsByName.has(names[i]) && agentsByName.get(names[i]).partition === partition)
        agents.push(agentsByName.get(names[i]));
    }
    return agents.sort(inOrderOfJoining);
  }

  /** A container counts at its own level and the wider ones. A change of 1 takes that back. */
  count(agent: QueueAgent, locality: Locality, change: f64): void {
    if (locality === Locality.Node) this.agents.add(agent.name, change);
    if (locality !== Locality.OffSwitch && this.hasRacks) this.racks.add(agent.rack, change);
  }
}
