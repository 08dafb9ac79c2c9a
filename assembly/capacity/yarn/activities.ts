import { NONE } from "../../../src/engine/kernel/protocol";
import { Hindrance, Verdict } from "../../../src/engine/kernel/queue-protocol";
import { List } from "../../collections/list";
import { output } from "../../wire/words";
import { Ask } from "../state/ask";
import { Branch } from "../state/branch";

const RECORD = 6;

/** What a heartbeat tried, as a tree in preorder. Unless it is on, each call is one test. */
class Activities {
  isOn: bool = false;
  private depth: i32 = 0;
  private words: List<i32> = new List<i32>();

  /** Returns what `leave` needs. */
  @inline
  enter(branch: Branch): i32 {
    if (!this.isOn) return NONE;
    const at = this.add(branch.queue.path, NONE, NONE, Verdict.Skipped, Hindrance.None);
    this.depth++;
    return at;
  }

  @inline
  leave(at: i32, verdict: Verdict, hindrance: Hindrance): void {
    if (!this.isOn) return;
    this.depth--;
    this.words.set(at + RECORD - 2, verdict);
    this.words.set(at + RECORD - 1, hindrance);
  }

  @inline
  note(ask: Ask, verdict: Verdict, hindrance: Hindrance): void {
    if (this.isOn) this.add(NONE, ask.application.slot, ask.id, verdict, hindrance);
  }

  /** Writes the records if it is on, and turns it off. */
  report(): void {
    if (!this.isOn) return;
    output.int(this.words.length / RECORD);
    for (let i = 0; i < this.words.length; i++) output.int(this.words.at(i));
    this.words = new List<i32>();
    this.isOn = false;
  }

  private add(queue: i32, application: i32, ask: i32, verdict: Verdict, hindrance: Hindrance): i32 {
    const at = this.words.push(this.depth);
    this.words.push(queue);
    this.words.push(application);
    this.words.push(ask);
    this.words.push(verdict);
    this.words.push(hindrance);
    return at;
  }
}

export const activities = new Activities();
