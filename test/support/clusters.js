import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createCluster } from "fairlot/cluster";
import { onTestFinished as afterThisTest, vi } from "vitest";

export const SMALL = "cpus:1;mem:64";

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });

export const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);

/**
 * A folder for one test, in which clusters come and go, and whose files let the test steer their tasks. A concurrent
 * test must pass its context.
 */
export function setUp(shared = {}, { onTestFinished = afterThisTest } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "fairlot-test-"));
  const workDir = join(folder, "work");
  const warnings = [];
  const optionsWith = ({ agent, ...rest }) => ({
    workDir,
    ...shared,
    ...rest,
    agent: agent !== false && { resources: "cpus:4;mem:1024;gpus:0", graceSeconds: 1, ...shared.agent, ...agent },
  });
  const onWarning = (warning) => warning.code !== "ISOLATION_UNAVAILABLE" && warnings.push(warning);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return {
    folder,
    workDir,
    warnings,
    async open(options = {}) {
      const cluster = await createCluster({ onWarning, ...optionsWith(options) });
      onTestFinished(() => cluster.close({ kill: options.agent !== false }));
      return cluster;
    },
    /** Runs the code in another process, with `cluster` open. `lines` has what it has printed. */
    openElsewhere(code, options = {}) {
      const program = `import { createCluster } from "fairlot/cluster";
        const cluster = await createCluster({ onWarning() {}, ...${JSON.stringify(optionsWith(options))} });
        ${code}`;
      const child = spawn(process.execPath, ["--input-type=module", "--eval", program], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      let output = "";
      child.stdout.on("data", (text) => (output += text));
      const closed = once(child, "close");
      const kill = () => (child.kill("SIGKILL"), closed);
      onTestFinished(kill);
      return { closed, kill, lines: () => output.split("\n").slice(0, -1) };
    },
    /** A job that runs a script in the folder. `await NAME` in it waits for `signal(NAME)`. */
    script: (text, fields) => ({
      command: ["sh", "-c", `await() { until [ -e "$1" ] || [ ! -d "$PWD" ]; do sleep 0.02; done; }; ${text}`],
      cwd: folder,
      resources: SMALL,
      ...fields,
    }),
    signal: (name) => writeFileSync(join(folder, name), ""),
    lines: (name) => linesOf(join(folder, name)),
  };
}

export const statesOf = ({ tasks }) => tasks.map(({ state }) => state);
export const allRun = (job) => until(() => statesOf(job).every((state) => state === "TASK_RUNNING"));
export const textOf = async (chunks) => String(await buffer(chunks));
