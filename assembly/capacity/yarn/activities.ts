import { NONE } from "../../../src/engine/kernel/constants";
import { Activity, SkipReason, Verdict } from "../../generated/scheduler";
import { Ask } from "../state/ask";
import { Branch } from "../state/branch";

/** What a heartbeat tried, as a tree in preorder. Unless it is on, each call is one test. */
class Activities {
  isOn: bool = false;
  private depth: i32 = 0;
  private steps: Array<Activity> = new Array<Activity>(0);

  /** Returns what `leave` needs. */
  @inline
  enter(branch: Branch): i32 {
    if (!this.isOn) return NONE;
    const at = this.add(branch.queue.path, NONE, NONE, Verdict.Skipped, SkipReason.None);
    this.depth++;
    return at;
  }

  @inline
  leave(at: i32, verdict: Verdict, reason: SkipReason): void {
    if (!this.isOn) return;
    this.depth--;
    this.steps[at].state = verdict;
    this.steps[at].reason = reason;
  }

  @inline
  note(ask: Ask, verdict: Verdict, reason: SkipReason): void {
    if (this.isOn) this.add(NONE, ask.application.slot, ask.id, verdict, reason);
  }

  /** Turns it off. */
  take(): Array<Activity> {
    const steps = this.steps;
    if (this.isOn) this.steps = new Array<Activity>(0);
    this.isOn = false;
    return steps;
  }

  private add(queue: i32, applicationId: i32, askId: i32, state: Verdict, reason: SkipReason): i32 {
    return this.steps.push({ depth: this.depth, queue, applicationId, askId, state, reason }) - 1;
  }
}

export const activities = new Activities();
