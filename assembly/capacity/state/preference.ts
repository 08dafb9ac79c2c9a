import { Locality, Places } from "../../generated/scheduler";
import { Partition } from "./partition";
import { QueueAgent, agentsByName, inOrderOfJoining } from "./queue-agent";

/** How many containers are still wanted in each of some places. */
export class Counts {
  /** How many places have any left. */
  entries: i32 = 0;

  constructor(readonly byPlace: Map<i32, f64> = new Map<i32, f64>()) {
    const counts = byPlace.values();
    for (let i = 0; i < counts.length; i++) this.entries += i32(counts[i] > 0);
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
  static of(places: Places | null): Preference | null {
    if (places === null || places.agents.size + places.racks.size === 0) return null;
    return new Preference(new Counts(places.agents), new Counts(places.racks), places.racks.size > 0);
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

export const NO_PREFERENCE = new Preference(new Counts(), new Counts(), false);
