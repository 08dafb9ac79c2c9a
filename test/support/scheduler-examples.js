import { onTestFinished } from "vitest";
import { createCheckedScheduler } from "./checked.js";

/** `n1` to `nN`, all alike. */
export const alike = (count, resources) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index + 1}`, resources]));

export const idsOf = (containers) => containers.map(({ id }) => id);
export const ownersOf = (containers) => containers.map(({ applicationId }) => applicationId).join(" ");
export const placesOf = (containers) => containers.map(({ agentId }) => agentId).join(" ");

/**
 * A scheduler for one test, with a clock that the test moves. `agents` maps ids to resources, or to a description.
 * The checked kernel recounts everything after each command, so a large case passes `createSchedulerSync` as `create`.
 */
export function setUp({ agents = {}, create = createCheckedScheduler, ...options } = {}) {
  const clock = { nowMs: 0 };
  const warnings = [];
  const scheduler = create({ clock: () => clock.nowMs, onWarning: (w) => warnings.push(w), ...options });
  onTestFinished(() => scheduler.close());
  for (const [id, spec] of Object.entries(agents)) {
    scheduler.addAgent({ id, ...(typeof spec === "string" ? { resources: spec } : spec) });
  }
  const submit = (id, resources, count = 1, { queue, user, priority, ...ask } = {}) =>
    scheduler.submit({ id, queue, user, priority, asks: [{ resources, count, ...ask }] });
  return {
    scheduler,
    clock,
    warnings,
    /** Submits an application with one ask. The last argument has the other fields of both. */
    submit,
    /** Submits, schedules, and returns what was placed. */
    run(...args) {
      submit(...args);
      return scheduler.schedule().placed;
    },
    scheduleAt(seconds) {
      clock.nowMs = seconds * 1000;
      return scheduler.schedule();
    },
    /** Schedules, and names the application of each new container. */
    served: () => ownersOf(scheduler.schedule().placed),
    releaseAll: (containers) => containers.forEach(({ id }) => scheduler.release(id)),
    used: (id, name = "cpus") => scheduler.application(id).used.get(name),
    codes: (id) => scheduler.explain(id).map(({ code }) => code),
    reasons: (id) => scheduler.explain(id).map(({ code, message }) => `${code}: ${message}`),
    /** One field of each queue below the root, as text by path. */
    sizes(field, partition) {
      const below = (node) => node.children.flatMap((child) => [child, ...below(child)]);
      return Object.fromEntries(below(scheduler.queueTree(partition)).map((q) => [q.path.slice(5), `${q[field]}`]));
    },
  };
}
