import { element } from "../common/elements.js";
import { AgentSection } from "./agent-section.js";
import { api } from "./api.js";
import { JobPanel } from "./job-panel.js";
import { JobSection } from "./job-section.js";
import { Overview } from "./overview.js";
import { Poller } from "./poller.js";
import { QueueSection } from "./queue-section.js";
import { showTips } from "./tips.js";
import { UserSection } from "./user-section.js";

/** A server that hangs, or a network that has gone, gives no error for a long time. */
const STALE_AFTER_MS = 2000;

const panel = new JobPanel();
const overview = new Overview((lines) => panel.showAlerts(lines));
const jobs = new JobSection(overview.report);
const users = new UserSection(overview.report, (user) => jobs.showUser(user));
const queues = new QueueSection(overview.report, (tree, partition) => {
  jobs.offerQueues(tree);
  users.show(tree, partition);
});
const agents = new AgentSection();

const statusPoller = new Poller(
  async (signal) => {
    const status = await api.status(signal);
    overview.showStatus(status);
    panel.showCaller(status.caller);
    jobs.offerUsers([status.caller.user]);
  },
  overview.report,
  { patienceMs: STALE_AFTER_MS },
);
const agentPoller = new Poller(async (signal) => {
  const { agents: all } = await api.agents(signal);
  overview.showAgents(all);
  queues.offerPartitions(all);
  agents.show(all);
}, overview.report);

const main = element("main", "", queues.root, users.root, agents.root, jobs.root);
document.body.replaceChildren(overview.alerts, overview.root, main, panel.root);
for (const poller of [statusPoller, queues.poller, users.poller, agentPoller, jobs.poller]) poller.refresh();
panel.followAddress();
showTips();
