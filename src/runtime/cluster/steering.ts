import { checkId, checkWholeBetween, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { objectOf } from "../../engine/fields.js";
import { checkPriority } from "../../engine/scheduler/queue-checks.js";
import type { Admission } from "./admission.js";
import type { JobProgress } from "./job.js";
import { withChange } from "./job-change.js";
import { type Hold, type StoredChange, keys } from "./records.js";
import { statedRequestOf, withRunTime } from "./run-time.js";
import type { Store } from "./store/store.js";
import type { JobChange } from "./types.js";

const checkChange = objectOf({ queue: checkId, priority: checkPriority });

/** Stores what users want of their open jobs, which the leader then enacts. A `guard` may refuse, by throwing. */
export class Steering {
  /** Each request builds on the one before. It never rejects. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly admission: Admission,
    private readonly checkOpen: () => void,
  ) {}

  hold(progress: JobProgress, byAdmin = false): Promise<void> {
    return this.#amend(progress, keys.hold, "held", (): Hold => {
      return { token: progress.record.token, isHeld: true, byAdmin: byAdmin || progress.hold.byAdmin };
    });
  }

  release(progress: JobProgress, guard?: (hold: Hold) => void): Promise<void> {
    return this.#amend(progress, keys.hold, "released", (): Hold => {
      guard?.(progress.hold);
      return { token: progress.record.token, isHeld: false };
    });
  }

  /** For a job whose success the store has missed, as after a restore. */
  finish(progress: JobProgress): Promise<void> {
    return this.#amend(progress, keys.hold, "marked as finished", (): Hold => {
      const { hold, state, record } = progress;
      const job = `job ${show(record.request.id)}`;
      if (!hold.isHeld) refuse(`${job} is not held, and only a held job can be marked as finished`);
      if (state === "JOB_RUNNING") refuse(`${job} has tasks that run; wait until their agents have told how they end`);
      return { ...hold, isFinished: true };
    });
  }

  async change(progress: JobProgress, given: unknown, guard?: (result: JobChange) => void): Promise<void> {
    const wanted = checkChange("a change", given);
    if (Object.keys(wanted).length === 0) refuse("a change needs a queue or a priority");
    await this.#amend(progress, keys.change, "changed", (): StoredChange => {
      const { record, submitted, state } = progress;
      const { queue: name = record.queue, priority = record.request.priority } = wanted;
      guard?.({ queue: name, priority });
      const access = this.admission.accessTo(name);
      const isMoved = access.queue !== record.queue;
      if (isMoved && state === "JOB_RUNNING") {
        refuse(
          `job ${show(record.request.id)} cannot change its queue while tasks of it run; hold it, and let them end`,
        );
      }
      const { program } = isMoved ? withRunTime(statedRequestOf(submitted), access).request : record.request;
      const change = { token: record.token, queue: access.queue, priority, timeoutSeconds: program.timeoutSeconds };
      this.admission.tryChange(record, withChange(record, change));
      return change;
    });
  }

  async killTask({ record, outcome }: JobProgress, task: unknown, isNow = false): Promise<void> {
    this.checkOpen();
    const { id, count, gang } = record.request;
    const index = checkWholeBetween("task", task, 0, count - 1);
    if (gang) refuse(`the tasks of the gang ${show(id)} run only together; kill the whole job`);
    const key = isNow ? keys.killNow(id, index) : keys.taskKill(id, index);
    if (!outcome) await this.store.commit([{ key, value: record.token }]);
  }

  #amend(progress: JobProgress, keyOf: (id: string) => string, act: string, make: () => object): Promise<void> {
    const { id } = progress.record.request;
    const stored = this.#last.then(async () => {
      this.checkOpen();
      // Another server may have stored one just now.
      await this.store.catchUp(keyOf(id));
      if (progress.isFinal) refuse(`job ${show(id)} has ended, and cannot be ${act}`);
      await this.store.commit([{ key: keyOf(id), value: make() }]);
    });
    this.#last = stored.catch(() => undefined);
    return stored;
  }
}

function refuse(message: string): never {
  throw new FairlotError("INVALID_ARGUMENT", message);
}
