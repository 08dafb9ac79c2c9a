import { element } from "../common/elements.js";
import { formatNeeds, formatResult, formatSpan, formatTaskStates, queueName } from "../../wording/jobs.js";
import { formatCommand } from "../../wording/jobs.js";
import { printable } from "../../wording/text.js";
import { Refusal, api, describeFailure } from "./api.js";
import type { JobData, TaskData } from "./data.js";
import { isWaiting } from "./job-section.js";
import { OutputView, TAIL_BYTES } from "./output.js";
import { Pager } from "./pager.js";
import { type Content, badge, cell, menu, offer, row, table } from "./parts.js";
import { keyed, patch } from "./patch.js";
import { Poller } from "./poller.js";

const PAGE_SIZE = 8;
const TITLES = ["Task", "State", "Agent", "Attempt", "Time", "Result"];

/** The job that the address names after `#job=`, so that a link, a reload and Back all work. */
export class JobPanel {
  readonly #title = element("div", "title");
  readonly #close = element("button", "", "Close");
  /** The page's own is behind the panel. */
  readonly #alert = Object.assign(element("div", ""), { role: "alert" });
  readonly #facts = element("div", "");
  readonly #tasks = element("div", "");
  readonly #pager = new Pager("tasks", PAGE_SIZE, () => this.#draw());
  readonly #outputTitle = element("h3", "");
  readonly #stream = menu("Stream", () => this.#choose(this.#task));
  readonly #output = new OutputView();
  readonly #details = element(
    "div",
    "details",
    ...[this.#facts, this.#tasks, this.#pager.root],
    ...[element("div", "toolbar", this.#outputTitle, this.#stream), this.#output.root],
  );
  readonly #poller = new Poller(
    (signal) => this.#load(signal),
    (_, failure) => patch(this.#alert, failure ? [element("p", "notice", printable(describeFailure(failure)))] : []),
  );
  #id: string | null = null;
  #job: JobData | undefined;
  #reasons: readonly string[] = [];
  #task = 0;
  readonly root = element(
    "dialog",
    "",
    element("div", "panel", element("header", "toolbar", this.#title, this.#close), this.#alert, this.#details),
  );

  constructor() {
    const { root } = this;
    root.ariaLabel = "Job";
    offer(
      this.#stream,
      ["stdout", "stderr"].map((name) => [name, name]),
    );
    this.#close.addEventListener("click", () => root.close());
    // The panel fills the dialog, so this is a click beside it.
    root.addEventListener("mousedown", ({ target }) => target === root && root.close());
    root.addEventListener("close", () => {
      if (root.open || this.#id === null) return;
      history.pushState(null, "", document.URL.replace(/#.*/, ""));
      this.followAddress();
    });
    this.#tasks.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLButtonElement) this.#choose(Number(target.value));
    });
    addEventListener("hashchange", () => this.followAddress());
  }

  followAddress(): void {
    this.#id = new URLSearchParams(location.hash.slice(1)).get("job");
    this.#job = undefined;
    this.#reasons = [];
    this.#pager.offset = 0;
    this.#stream.value = "stdout";
    patch(this.#alert, []);
    this.#choose(0);
    if (this.#id === null) this.root.close();
    else if (!this.root.open) this.root.showModal();
  }

  #choose(task: number): void {
    this.#task = task;
    this.#output.clear("Loading…");
    this.#draw();
    this.#poller.refresh();
  }

  async #load(signal: AbortSignal): Promise<void> {
    if (this.#id === null) return;
    const job = (this.#job = await api.job(this.#id, signal));
    if (!isWaiting(job)) this.#reasons = [];
    this.#draw();
    await Promise.all([this.#loadOutput(job, signal), isWaiting(job) && this.#loadReasons(job, signal)]);
  }

  async #loadReasons({ id }: JobData, signal: AbortSignal): Promise<void> {
    this.#reasons = await api.why(id, signal);
    this.#draw();
  }

  async #loadOutput({ id, command, tasks }: JobData, signal: AbortSignal): Promise<void> {
    if (!command || tasks[this.#task]?.agentId === undefined) {
      this.#output.clear(command ? "The task has not started." : "Only its owner or an administrator may read this.");
      return;
    }
    try {
      const query = { task: this.#task, stream: this.#stream.value, tailBytes: TAIL_BYTES };
      this.#output.show(await api.logs(id, query, signal));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#output.clear(describeFailure(error));
    }
  }

  #draw(): void {
    const job = this.#job;
    patch(this.#title, [element("h2", "", printable(this.#id ?? "")), ...(job ? [badge(job.state)] : [])]);
    this.#details.hidden = !job;
    if (!job) return;
    const reasons = element("ul", "", ...this.#reasons.map((reason) => element("li", "", printable(reason))));
    const notices = [
      ...(this.#reasons.length > 0 ? [element("div", "notice", element("b", "", "Why it waits"), reasons)] : []),
      ...(job.message ? [element("p", "notice", printable(job.message))] : []),
    ];
    patch(this.#facts, [...notices, keyed("facts", factsOf(job))]);
    const rows = this.#pager.pageOf(job.tasks).map((task) => rowOf(task, task.index === this.#task));
    patch(this.#tasks, [table("Tasks", TITLES, rows)]);
    patch(this.#outputTitle, [job.count > 1 ? `End of task ${this.#task}'s output` : "End of the output"]);
  }
}

function factsOf(job: JobData): HTMLElement {
  const { command, submittedAt, finishedAt } = job;
  const timeOf = (at: number): string => new Date(at).toLocaleString();
  const facts: Record<string, Content | undefined> = {
    Command: command && element("code", "", printable(formatCommand(command))),
    Queue: printable(queueName(job.queue)),
    User: printable(job.user),
    "Each task": printable(formatNeeds(job)),
    [job.gang ? "Gang" : "Tasks"]: formatTaskStates(job.taskStates),
    Submitted: timeOf(submittedAt),
    Ended: finishedAt === undefined ? undefined : timeOf(finishedAt),
  };
  const entries = Object.entries(facts).flatMap(([name, value]) =>
    value === undefined ? [] : [element("dt", "note", name), element("dd", "", value)],
  );
  return element("dl", "", ...entries);
}

function rowOf(task: TaskData, isChosen: boolean): HTMLElement {
  const { index } = task;
  const chooser = Object.assign(element("button", "", String(index)), {
    value: String(index),
    ariaLabel: `Show the output of task ${index}`,
    ariaPressed: String(isChosen),
  });
  return row(
    index,
    cell("time", chooser),
    cell("", badge(task.state)),
    cell("word", printable(task.agentId ?? "-")),
    cell("", String(task.attempt)),
    cell("time", formatSpan(task.startedAt, task.finishedAt)),
    cell("result", printable(formatResult(task))),
  );
}
