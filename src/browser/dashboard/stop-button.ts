import { element } from "../common/elements.js";
import { hasEnded } from "../../wording/jobs.js";
import { printable } from "../../wording/text.js";
import { api, describeFailure } from "./api.js";
import type { JobData, StatusData } from "./data.js";
import { patch } from "./patch.js";

/** Kills the open job. It is there only for those who may. */
export class StopButton {
  readonly root = element("button", "stop");
  readonly alert = Object.assign(element("div", ""), { role: "alert" });
  #job: JobData | undefined;

  constructor(private readonly onStopped: () => void) {
    this.root.addEventListener("click", () => void this.#stop());
  }

  show(job: JobData | undefined, caller: StatusData["caller"] | undefined): void {
    if (!job || job.submittedAt !== this.#job?.submittedAt) this.#setStopping(false);
    this.#job = job;
    this.root.hidden =
      !job || !caller || caller.readOnly === true || hasEnded(job) || !(caller.admin || caller.user === job.user);
  }

  async #stop(): Promise<void> {
    const job = this.#job;
    if (!job || !confirm(`Stop ${printable(job.user)}'s job ${printable(job.name ?? job.id)}? It will not run again.`))
      return;
    this.#setStopping(true);
    try {
      await api.kill(job.id);
      this.onStopped();
    } catch (error) {
      if (this.#job?.id !== job.id) return;
      this.#setStopping(false);
      patch(this.alert, [element("p", "notice", printable(`It may still run. ${describeFailure(error)}`))]);
    }
  }

  /** Its tasks may take their grace period. */
  #setStopping(isStopping: boolean): void {
    this.root.disabled = isStopping;
    this.root.textContent = isStopping ? "Stopping…" : "Stop";
    patch(this.alert, []);
  }
}
