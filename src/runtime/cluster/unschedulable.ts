import { show } from "../../engine/checks.js";
import type { Reason } from "../../engine/common/types.js";
import type { Warning } from "../../engine/common/warning.js";
import { askOf } from "./job-request.js";
import type { JobRecord } from "./records.js";

/** Asking reads every agent, so one answer serves a burst of like jobs. */
const KEEP_MS = 1000;

/** Warns of submitted jobs that can never fit. */
export class UnschedulableWatch {
  readonly #answers = new Map<string, Promise<Reason | undefined>>();

  constructor(
    private readonly explain: (jobId: string) => Promise<Reason[]>,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** It never rejects. */
  async check({ request, queue }: JobRecord): Promise<void> {
    const kind = JSON.stringify([queue, request.user, { ...askOf(request, request.count), estimateSeconds: 0 }]);
    let answer = this.#answers.get(kind);
    if (!answer) {
      const find = (reasons: Reason[]): Reason | undefined => reasons.find(({ code }) => code.startsWith("NEVER_FITS"));
      this.#answers.set(kind, (answer = this.explain(request.id).then(find, () => undefined)));
      setTimeout(() => this.#answers.delete(kind), KEEP_MS).unref();
    }
    const reason = await answer;
    if (reason) this.warn({ code: "JOB_NEVER_FITS", message: `job ${show(request.id)} waits: ${reason.message}` });
  }
}
