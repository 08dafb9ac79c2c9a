// Serves the dashboard, whose code is in src/browser/dashboard and reads the API like any other client.
import type { Answers } from "../../browser/dashboard/data.js";
import { STYLES } from "../../browser/dashboard/styles.js";
import { pageModules } from "../../system/page-modules.js";
import type { AgentList, JobView, JobList, QueueView, Status, Why } from "./api.js";
import type { App } from "./context.js";
import type { UsageReport } from "./routes/usage.js";

type Readable<Sent extends Answers> = Sent;
/** It compiles only while the API sends all that the page reads. */
export type DashboardAnswers = Readable<{
  status: Status;
  queues: QueueView;
  agents: AgentList;
  jobs: JobList;
  job: JobView;
  why: Why;
  usage: UsageReport;
}>;

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script-src", "style-src", "connect-src", "img-src"].map((kind) => `${kind} 'self'`),
    ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
    "require-trusted-types-for 'script'",
  ].join("; "),
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

/** Its addresses are relative, so that it works beneath a proxy's path. */
const PAGE = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Fairlot</title>
    <link rel="icon" href="dashboard/icon.svg" />
    <link rel="stylesheet" href="dashboard/styles.css" />
    <script type="module" src="dashboard/browser/dashboard/main.js"></script>
  </head>
  <body>
    <noscript><p class="card empty">The dashboard needs JavaScript.</p></noscript>
  </body>
</html>
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">
<path fill="#3b82f6" d="M1 1h14v4H1zm0 5h7v4H1zm0 5h10v4H1z"/><path fill="#f08c1a" d="M8 6h5v4H8z"/></svg>`;

/** Each file has a route of its own, so no request can name another file. */
export function addDashboard(app: App): void {
  const serve = (path: string, type: string, content: string): void => {
    app.get(path, { schema: { hide: true } }, (_, reply) =>
      reply.headers(HEADERS).type(`${type}; charset=utf-8`).send(content),
    );
  };
  serve("/", "text/html", PAGE);
  serve("/dashboard/icon.svg", "image/svg+xml", ICON);
  serve("/dashboard/styles.css", "text/css", STYLES);
  for (const [path, source] of pageModules("dashboard")) serve(`/dashboard/${path}`, "text/javascript", source);
}
