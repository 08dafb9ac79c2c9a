import { mix } from "../collections/hash";
import { KeyedList } from "../collections/keyed-list";
import { Agent } from "./agent";

/**
 * The order in which a pass visits agents. A shuffle sorts them by a seeded hash of their serials, so any two are in
 * the same order whichever others are left out, and skipping agents that cannot matter changes no decision.
 */
export class VisitOrder<T extends Agent> {
  private shuffled: bool = false;
  private seed: u32 = 0;
  private list: KeyedList<T> = new KeyedList<T>();

  configure(shuffled: bool, seed: i64): void {
    this.shuffled = shuffled;
    this.seed = mix(mix(u32(seed >> 32)) ^ u32(seed));
  }

  /** Orders the agents from `start` on, for the pass of that number. */
  arrange(agents: Array<T>, start: i32, pass: f64): KeyedList<T> {
    const list = this.list;
    const salt = mix(this.seed + mix(u32(u64(pass))));
    list.reset(agents.length - start);
    for (let i = start; i < agents.length; i++) {
      const agent = unchecked(agents[i]);
      const serial = u32(i64(agent.serial));
      list.push(this.shuffled ? mix(mix(serial) ^ salt) : serial, agent);
    }
    list.sort();
    return list;
  }
}
