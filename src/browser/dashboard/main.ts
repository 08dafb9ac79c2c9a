import { element } from "../common/elements.js";
import { AgentSection } from "./agent-section.js";
import { api } from "./api.js";
import { JobPanel } from "./job-panel.js";
import { JobSection } from "./job-section.js";
import { Overview } from "./overview.js";
import { Poller } from "./poller.js";
import { QueueSection } from "./queue-section.js";

const overview = new Overview();
const jobs = new JobSection(overview.report);
const queues = new QueueSection(overview.report, (tree) => jobs.offerQueues(tree));
const agents = new AgentSection();
const panel = new JobPanel();

const statusPoller = new Poller(async (signal) => overview.showStatus(await api.status(signal)), overview.report);
const agentPoller = new Poller(async (signal) => {
  const { agents: all } = await api.agents(signal);
  overview.showAgents(all);
  queues.offerPartitions(all);
  agents.show(all);
}, overview.report);

const main = element("main", "", queues.root, agents.root, jobs.root);
document.body.replaceChildren(overview.alerts, overview.root, main, panel.root);
for (const poller of [statusPoller, queues.poller, agentPoller, jobs.poller]) poller.refresh();
panel.followAddress();
