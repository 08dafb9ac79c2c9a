import { element } from "../common/elements.js";
import { printable } from "../../wording/text.js";
import { describeFailure } from "./api.js";
import type { AgentData, StatusData } from "./data.js";
import { type Content, MAIN_RESOURCES, amountOf, meter, resourceLabel, useOf } from "./parts.js";
import { keyed, patch } from "./patch.js";
import type { Poller, Report } from "./poller.js";

/** The top of the page: whether it is live, and the cluster in a few figures. */
export class Overview {
  readonly #about = element("p", "note");
  readonly #connectionBadge = element("span", "badge", "connecting");
  readonly #cards = element("div", "cards figures");
  readonly #failures = new Map<Poller, string>();
  #status: StatusData | undefined;
  #agents: readonly AgentData[] = [];
  #upToDateAt = new Date();
  readonly alerts = Object.assign(element("div", "alerts"), { role: "alert" });
  readonly root = element(
    "header",
    "",
    element("p", "product", "Fairlot"),
    element("div", "title", element("h1", "", location.host), this.#connectionBadge),
    this.#about,
    this.#cards,
  );

  constructor(private readonly onAlerts: (lines: readonly string[]) => void) {}

  readonly report: Report = (source, failure) => {
    if (failure) this.#failures.set(source, describeFailure(failure));
    else this.#failures.delete(source);
    const isFailing = this.#failures.size > 0;
    if (!isFailing) this.#upToDateAt = new Date();
    const problem = this.#status?.problem;
    const lines = isFailing
      ? [...new Set(this.#failures.values())].map(
          (line) => `${line} Not up to date since ${this.#upToDateAt.toLocaleTimeString()}.`,
        )
      : problem === undefined
        ? []
        : [`The cluster has a problem: ${problem}.`];
    patch(
      this.alerts,
      lines.map((line) => element("p", "notice", printable(line))),
    );
    this.onAlerts(lines);
    const word = lines.length > 0 ? "stale" : "live";
    this.#connectionBadge.className = `badge ${word}`;
    patch(this.#connectionBadge, [word]);
  };

  showStatus(status: StatusData): void {
    const { version, store, caller } = (this.#status = status);
    const who = `${printable(caller.user)}${caller.admin ? " (administrator)" : ""}${caller.readOnly ? " (read-only)" : ""}`;
    patch(this.#about, [`Version ${version}, ${store} store. Viewing as ${who}.`]);
    this.#draw();
  }

  showAgents(agents: readonly AgentData[]): void {
    this.#agents = agents.filter(({ state }) => state !== "away");
    this.#draw();
  }

  #draw(): void {
    const count = (state: string): string => (this.#status?.jobs[state] ?? 0).toLocaleString("en");
    const running = [element("b", "", count("JOB_RUNNING")), element("span", "note", " running")];
    const others = `${count("JOB_PENDING")} pending · ${count("JOB_FAILED")} failed`;
    const resources = MAIN_RESOURCES.flatMap((name) => {
      const sum = (part: "used" | "total"): number =>
        this.#agents.reduce((all, agent) => all + amountOf(agent[part], name), 0);
      const [used, total] = [sum("used"), sum("total")];
      return total > 0 ? figureCard(resourceLabel(name), useOf(name, used, total), meter(used, total)) : [];
    });
    patch(this.#cards, [figureCard("Jobs", running, element("p", "note", others)), ...resources]);
  }
}

function figureCard(title: string, figure: Content[], below: Content): HTMLElement {
  return keyed(title, element("div", "card", element("h3", "", title), element("p", "number", ...figure), below));
}
