// A heartbeat's records, as a tree.
import type * as wire from "../generated/scheduler.js";
import type { Activity } from "./types.js";

/** An application has the state and the reason of the last of its asks that was tried. */
function addAsk(siblings: Activity[], applicationId: string, ask: Activity): void {
  const last = siblings.at(-1);
  const children = last?.name === applicationId ? (siblings.pop()?.children ?? []) : [];
  children.push(ask);
  siblings.push({ ...ask, type: "application", name: applicationId, children });
}

export function toActivityTrees(steps: wire.Activity[]): Activity[] {
  const descents: Activity[] = [];
  const open = [descents];
  for (const { depth, queue, applicationId, askId = "", state, reason } of steps) {
    const type = queue === undefined ? "ask" : "queue";
    const activity: Activity = {
      type,
      name: queue ?? askId,
      state,
      ...(reason !== "NONE" && { reason }),
      children: [],
    };
    const siblings = open[depth] ?? descents;
    if (queue === undefined && applicationId !== undefined) addAsk(siblings, applicationId, activity);
    else siblings.push(activity);
    open[depth + 1] = activity.children;
  }
  return descents;
}
