import { element } from "../common/elements.js";
import { flattenQueues, formatAge, formatNeeds, formatTaskStates, hasEnded, queueName } from "../../wording/jobs.js";
import { formatAgents, formatRunTime } from "../../wording/jobs.js";
import { formatStart } from "../../wording/forecasts.js";
import { printable } from "../../wording/text.js";
import { Refusal, api } from "./api.js";
import type { JobSummaryData, QueueData, Wait } from "./data.js";
import { kept } from "./filters.js";
import { Pager } from "./pager.js";
import { cell, emptyCard, jobBadge, jobLink, menu, offer, row, searchBox, table, titleBar } from "./parts.js";
import { patch } from "./patch.js";
import { Poller, type Report } from "./poller.js";

const PAGE_SIZE = 15;
const TITLES = ["Job", "State", "Queue", "User", "Each task", "Tasks", "Agents", "Run time", "Submitted"];
const STATES = [
  ["", "Any state"],
  ["pending,running", "Not ended"],
  ...["Pending", "Running", "Finished", "Failed", "Killed"].map((label) => [label.toLowerCase(), label] as const),
] as const;

export function isWaiting(job: JobSummaryData): boolean {
  return !hasEnded(job) && Boolean(job.taskStates.TASK_PENDING);
}

/** The newest jobs that pass the filters, with why each one waits or failed. */
export class JobSection {
  readonly poller: Poller;
  /** Reasons come from the leader, which may be slow or away, so the list does not wait for them. */
  readonly #reasonPoller: Poller;
  readonly #content = element("div", "");
  readonly #pager = new Pager("jobs", PAGE_SIZE, () => this.poller.refresh());
  readonly #rewind = (): void => this.#pager.rewind();
  readonly #state = kept("state", menu("State", this.#rewind), STATES);
  readonly #queue = kept("queue", menu("Queue", this.#rewind));
  readonly #user = kept("user", menu("User", this.#rewind));
  readonly #search = kept("search", searchBox("Search jobs", this.#rewind));
  /** All that the page has seen. */
  readonly #users = new Set<string>();
  readonly #waits = new Map<string, Wait>();
  #jobs: readonly JobSummaryData[] = [];
  #isExplaining = false;
  readonly root = element(
    "section",
    "",
    titleBar("Jobs", this.#state, this.#queue, this.#user, this.#search),
    this.#content,
    this.#pager.root,
  );

  constructor(report: Report) {
    offer(this.#queue, [["", "Any queue"]]);
    this.offerUsers([]);
    this.#search.addEventListener("keydown", ({ key }) => key === "Enter" && void this.#openSought());
    this.poller = new Poller((signal) => this.#load(signal), report);
    this.#reasonPoller = new Poller((signal) => this.#explain(signal), report);
  }

  offerQueues(tree: QueueData): void {
    const leaves = flattenQueues(tree).filter(({ queue }) => queue.children.length === 0);
    offer(this.#queue, [["", "Any queue"], ...leaves.map(({ queue }) => [queue.path, queueName(queue.path)] as const)]);
    this.offerUsers(leaves.flatMap(({ queue }) => queue.users.map(({ user }) => user)));
  }

  offerUsers(more: readonly string[]): void {
    for (const user of more) this.#users.add(user);
    offer(this.#user, [["", "Any user"], ...[...this.#users].sort().map((user) => [user, user] as const)]);
  }

  showUser(user: string): void {
    this.offerUsers([user]);
    this.#user.value = user;
    this.#user.dispatchEvent(new Event("change"));
    this.root.scrollIntoView();
  }

  /** A whole id may be part of many others. The list says what else matches, and what has gone wrong. */
  async #openSought(): Promise<void> {
    const id = this.#search.value.trim();
    const job = id && (await api.job(id, new AbortController().signal).catch(() => undefined));
    if (job) jobLink(id).click();
  }

  #filters(): Record<string, string> {
    return {
      state: this.#state.value,
      queue: this.#queue.value,
      user: this.#user.value,
      search: this.#search.value.trim(),
    };
  }

  async #load(signal: AbortSignal): Promise<void> {
    const { offset } = this.#pager;
    const { jobs, total } = await api.jobs({ ...this.#filters(), limit: PAGE_SIZE, offset }, signal);
    this.#pager.setTotal(total);
    if (this.#pager.offset !== offset) return this.#load(signal);
    this.#jobs = jobs;
    this.offerUsers(jobs.map(({ user }) => user));
    const waiting = new Set(jobs.filter(isWaiting).map(({ id }) => id));
    for (const id of this.#waits.keys()) if (!waiting.has(id)) this.#waits.delete(id);
    this.#draw();
    if (waiting.size > this.#waits.size && !this.#isExplaining) this.#reasonPoller.refresh();
  }

  /** One at a time, since a browser opens only a few connections. */
  async #explain(signal: AbortSignal): Promise<void> {
    this.#isExplaining = true;
    try {
      for (const { id } of this.#jobs.filter(isWaiting)) {
        const wait = await api.why(id, signal).catch((error: unknown): Wait => {
          if (error instanceof Refusal && error.status === 404) return { reasons: [] };
          throw error;
        });
        this.#waits.set(id, wait);
        this.#draw();
      }
    } finally {
      this.#isExplaining = false;
    }
  }

  #draw(): void {
    const rows = this.#jobs.map((job) => rowOf(job, isWaiting(job) ? this.#waits.get(job.id) : undefined));
    const whenEmpty = Object.values(this.#filters()).some(Boolean)
      ? emptyCard("No job matches.")
      : emptyCard("There are no jobs yet. Try ", element("code", "", "fairlot submit -- echo hello"));
    patch(this.#content, [rows.length > 0 ? table("Jobs", TITLES, rows) : whenEmpty]);
  }
}

function rowOf(job: JobSummaryData, wait: Wait | undefined): HTMLElement {
  const remark = wait?.reasons.join("; ") ?? job.message ?? "";
  const startsAt = wait?.forecast?.startsAt;
  const start =
    startsAt === undefined
      ? []
      : [element("p", "note start", `${job.startedAt ? "next" : "starts"} ${formatStart(startsAt)}`)];
  const { id, name } = job;
  // A name need not be unique.
  const title =
    name === undefined ? [jobLink(id)] : [jobLink(id, printable(name)), " ", element("span", "note id", printable(id))];
  const unlessNone = (text: string): string => (text === "-" ? "" : text);
  return row(
    job.id,
    cell("name", ...title, element("p", "note remark", printable(remark))),
    cell("state", jobBadge(job), ...start),
    cell("word", printable(queueName(job.queue))),
    cell("word", printable(job.user)),
    cell("word", printable(formatNeeds(job))),
    cell("word", formatTaskStates(job.taskStates)),
    cell("word", printable(unlessNone(formatAgents(job)))),
    cell("time", unlessNone(formatRunTime(job))),
    cell("note time", formatAge(job)),
  );
}
