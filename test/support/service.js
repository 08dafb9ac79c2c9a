// Real `fairlot serve` and `fairlot agent` processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startAgent as openAgent } from "../../dist/runtime/agent/index.js";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const SMALL = "cpus:0.1;mem:64";
/** A service that is not root takes jobs only from tokens of its own account. */
const SHARED_ACCOUNT = process.getuid() === 0 ? undefined : userInfo().username;
const PATIENCE_MS = 90_000;

const processes = new Set();
const folders = new Set();

/** Tasks that run as another user can pass through it. `cleanUp` removes it. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "fairlot-service-"));
  chmodSync(folder, 0o711);
  folders.add(folder);
  return folder;
}

/** For `afterEach` or `afterAll`: ends all processes and their tasks, and removes the temporary folders. */
export async function cleanUp() {
  const started = [...processes];
  processes.clear();
  await Promise.all(started.map((each) => each.kill()));
  for (const workDir of new Set(started.map((each) => each.workDir))) {
    if (!existsSync(join(workDir, "agent.json"))) continue;
    const agent = await openAgent({ workDir, resources: "gpus:0", onWarning: () => undefined });
    await Promise.all(agent.tasks().map((task) => task.kill({ graceSeconds: 0 })));
    await agent.close();
  }
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  folders.clear();
}

/** Resolves with the first truthy result. */
export async function until(check, what = String(check)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/**
 * `config` is an object or a file's text, and `prefix` a command that execs the rest. The tests' etcd is open to all, so
 * a process that uses etcd gets `--insecure`, unless `insecure` is false.
 */
function launch(verb, { workDir = temporaryFolder(), config, args = [], env = {}, prefix = [], insecure }) {
  if (insecure ?? JSON.stringify([config, args]).includes("etcd")) args = [...args, "--insecure"];
  const configFile = config === undefined ? undefined : join(temporaryFolder(), "config.yaml");
  const writeConfig = (value) =>
    writeFileSync(configFile, typeof value === "string" ? value : JSON.stringify(value), { mode: 0o600 });
  if (configFile) writeConfig(config);
  const flags = ["--work-dir", workDir, ...(configFile ? ["--config", configFile] : []), ...args];
  const [program, ...words] = [...prefix, process.execPath, MAIN, verb, ...flags];
  const child = spawn(program, words, { stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, ...env } });
  let hasEnded = false;
  const running = {
    ...{ child, workDir, configFile, writeConfig },
    stdout: "",
    stderr: "",
    /** With the exit status, or the signal's name. */
    exited: once(child, "close").then(([status, signal]) => ((hasEnded = true), status ?? signal)),
    /** The lines of its log so far. */
    logs: () =>
      running.stderr
        .split("\n")
        .slice(0, -1)
        .flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : [])),
    /** Waits for a line with this `msg`. */
    logged: (msg) =>
      until(() => {
        const line = running.logs().find((each) => each.msg === msg);
        if (!line && hasEnded) throw new Error(`fairlot ${verb} has ended: ${running.stderr}`);
        return line;
      }, `"${msg}" in the log`),
    stop: () => (child.kill("SIGTERM"), running.exited),
    kill: () => (child.kill("SIGKILL"), running.exited),
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (running.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (running.stderr += text));
  processes.add(running);
  return running;
}

/** Resolves once it listens, on a free port unless `listen` says otherwise. It rejects with the stderr of one that ends. */
export async function startServer({ listen = "127.0.0.1:0", args = [], ...options } = {}) {
  const server = launch("serve", { ...options, args: ["--listen", listen, ...args] });
  const { url } = await server.logged("listening");
  const token = readFileSync(join(server.workDir, "token"), "utf8").trim();
  return Object.assign(server, clientOf(url, token));
}

/** Resolves once it has joined. Give `--etcd` in `args`, or `etcd` in `config`. */
export async function startAgent(options) {
  const agent = launch("agent", options);
  return Object.assign(agent, { id: (await agent.logged("joined")).agentId });
}

export function clientOf(url, token) {
  const client = {
    url,
    token,
    /** A plain `fetch`, with the token. */
    fetch: (path, { headers, ...init } = {}) =>
      fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}`, ...headers } }),
    /** Resolves with `{ status, headers, body }`, whatever the status. */
    async request(method, path, body) {
      const response = await client.fetch(path, { method, body: JSON.stringify(body) });
      const { status, headers } = response;
      return {
        status,
        headers,
        body: await (headers.get("content-type")?.includes("json") ? response.json() : response.text()),
      };
    },
    /** Resolves with the body, and rejects if the request is refused. */
    async call(method, path, body) {
      const answer = await client.request(method, path, body);
      if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
      return answer.body;
    },
    get: (path) => client.call("GET", path),
    submit: (spec) => client.call("POST", "/v1/jobs", { command: ["true"], resources: SMALL, ...spec }),
    job: (id) => client.get(`/v1/jobs/${encodeURIComponent(id)}`),
    output: (id, query = "") => client.get(`/v1/jobs/${encodeURIComponent(id)}/logs${query}`),
    ended: (id) =>
      until(async () => {
        const job = await client.get(`/v1/jobs/${encodeURIComponent(id)}?waitSeconds=30`);
        return job.finishedAt !== undefined && job;
      }, `the end of job ${id}`),
    /** A client with a new token. */
    as: async (user, admin = false) =>
      clientOf(url, (await client.call("POST", "/v1/tokens", { user, admin, account: SHARED_ACCOUNT })).token),
  };
  return client;
}
