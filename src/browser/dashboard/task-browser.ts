import { element } from "../common/elements.js";
import { formatResult, formatSpan, stateName } from "../../wording/jobs.js";
import { printable } from "../../wording/text.js";
import { api } from "./api.js";
import type { AttemptData, JobData, TaskData } from "./data.js";
import { OutputView } from "./output.js";
import { OutputFeed } from "./output-feed.js";
import { Pager } from "./pager.js";
import { badge, cell, menu, offer, row, table } from "./parts.js";
import { patch } from "./patch.js";

const PAGE_SIZE = 8;
const FAILURES = ["TASK_FAILED", "TASK_ERROR"];
const LIVE = ["TASK_STARTING", "TASK_RUNNING"];

/** A job's tasks, the attempts of the chosen one, and the output of one of those. */
export class TaskBrowser {
  readonly #tasks = element("div", "");
  readonly #attempts = element("div", "");
  readonly #pager = new Pager("tasks", PAGE_SIZE, () => this.#draw());
  readonly #title = element("h3", "");
  readonly #download = element("a", "", "Download");
  readonly #stream = menu("Stream", () => this.#draw());
  readonly #output = new OutputView();
  readonly #feed = new OutputFeed(this.#output);
  #job: JobData | undefined;
  #task = 0;
  /** Without one, it is the latest that has started. */
  #attempt: number | undefined;
  readonly tables = [this.#tasks, this.#pager.root, this.#attempts];
  readonly pane = [
    element("div", "toolbar", this.#title, this.#download, this.#stream),
    element("div", "screen", this.#output.root, this.#output.followButton),
  ];

  constructor() {
    offer(
      this.#stream,
      ["stdout", "stderr"].map((name) => [name, name]),
    );
    this.#tasks.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLButtonElement) this.#choose(Number(target.value));
    });
    this.#attempts.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLButtonElement) this.#choose(this.#task, Number(target.value));
    });
  }

  show(job: JobData | undefined): void {
    const isNew = job?.submittedAt !== this.#job?.submittedAt;
    this.#job = job;
    if (isNew) {
      const failed = job && firstToFail(job);
      this.#feed.stop("");
      this.#task = failed?.index ?? 0;
      this.#attempt = undefined;
      this.#stream.value = failed ? "stderr" : "stdout";
      this.#pager.offset = this.#task - (this.#task % PAGE_SIZE);
    }
    this.#draw();
  }

  #choose(task: number, attempt?: number): void {
    this.#task = task;
    this.#attempt = attempt === this.#job?.tasks[task]?.attempt ? undefined : attempt;
    this.#draw();
  }

  #draw(): void {
    const job = this.#job;
    const task = job?.tasks[this.#task];
    if (!job || !task) return;
    const started = startedAttempts(task);
    const shown = started.find(({ attempt }) => attempt === this.#attempt) ?? started.at(-1);
    const rows = this.#pager.pageOf(job.tasks).map((each) => taskRow(each, each === task));
    patch(this.#tasks, [table("Tasks", ["Task", "State", "Agent", "Attempt", "Time", "Result"], rows)]);
    const attempts = started.map((each) => attemptRow(each, each === shown));
    const hasHistory = started.some((each) => each !== task);
    patch(
      this.#attempts,
      hasHistory ? [table("Attempts", ["Attempt", "State", "Agent", "Time", "Result"], attempts)] : [],
    );
    const whose = [
      job.count > 1 ? `task ${task.index}` : [],
      hasHistory && shown ? `attempt ${shown.attempt}` : [],
    ].flat();
    patch(this.#title, [whose.length > 0 ? `Output of ${whose.join(", ")}` : "Output"]);

    this.#download.hidden = !job.command || !shown;
    if (!job.command) this.#feed.stop("Only its owner or an administrator may read this.");
    else if (!shown) this.#feed.stop("The task has not started.");
    else {
      const query = { task: task.index, attempt: shown.attempt, stream: this.#stream.value };
      this.#download.href = api.logsUrl(job.id, query);
      this.#download.download = `${[job.id, ...Object.values(query)].join("-")}.log`;
      this.#feed.show({ jobId: job.id, query, isLive: LIVE.includes(shown.state) });
    }
  }
}

function startedAttempts(task: TaskData): AttemptData[] {
  return [...task.earlier, task].filter(({ agentId }) => agentId !== undefined);
}

/** The others of a gang often fail only because that one has. One that waits for its retry counts too. */
function firstToFail({ tasks }: JobData): TaskData | undefined {
  const failures = tasks.flatMap((task) => {
    const last = startedAttempts(task).at(-1);
    return last && FAILURES.includes(last.state) ? { task, at: last.finishedAt ?? Number.MAX_VALUE } : [];
  });
  return failures.sort((a, b) => a.at - b.at)[0]?.task;
}

function taskRow(task: TaskData, isChosen: boolean): HTMLElement {
  const last = task.state === "TASK_PENDING" ? startedAttempts(task).at(-1) : undefined;
  return row(
    task.index,
    chooser("task", task.index, isChosen),
    ...placeOf(task),
    labelled("attempt", cell("", String(task.attempt))),
    ...endOf(task, last && `attempt ${last.attempt}: ${resultOf(last) || stateName(last.state)}`),
  );
}

function attemptRow(each: AttemptData, isChosen: boolean): HTMLElement {
  return row(each.attempt, chooser("attempt", each.attempt, isChosen), ...placeOf(each), ...endOf(each));
}

function chooser(kind: string, number: number, isChosen: boolean): HTMLElement {
  const button = Object.assign(element("button", "", String(number)), {
    value: String(number),
    ariaLabel: `Show the output of ${kind} ${number}`,
    ariaPressed: String(isChosen),
  });
  return labelled(kind, cell("time", button));
}

/** For a phone, where a table has no head. */
function labelled(label: string, made: HTMLElement): HTMLElement {
  made.dataset.label = label;
  return made;
}

function placeOf({ state, agentId }: AttemptData): HTMLElement[] {
  return [cell("", badge(state)), cell("word", printable(agentId ?? "-"))];
}

function endOf(attempt: AttemptData, result = resultOf(attempt)): HTMLElement[] {
  return [cell("time", formatSpan(attempt.startedAt, attempt.finishedAt)), cell("result", printable(result))];
}

/** Other users get no message, but the reason's code. */
function resultOf(attempt: AttemptData): string {
  const { message, reason } = attempt;
  if (message !== undefined || reason === undefined) return formatResult(attempt);
  return [
    reason
      .replace(/^REASON_/, "")
      .replaceAll("_", " ")
      .toLowerCase(),
    formatResult(attempt),
  ]
    .filter(Boolean)
    .join(", ");
}
