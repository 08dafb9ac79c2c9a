// Agents for tests. Whatever these functions make is removed when the test ends.
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startAgent } from "fairlot/agent";
import { onTestFinished, test, vi } from "vitest";
import { Group } from "../../dist/runtime/agent/cgroups/group.js";
import { findHierarchies } from "../../dist/runtime/agent/cgroups/hierarchies.js";
import { startAgentIn } from "../../dist/runtime/agent/start.js";
import { findProgram } from "../../dist/system/programs.js";

export const NOBODY = 65534;
/** More than the machine may have, so that no test depends on its size, or on its GPUs. */
export const PLENTY = "cpus:1000;mem:1000000;gpus:0";
export const SMALL = "cpus:1;mem:128";
export const FOREVER = ["sleep", "600"];
/** Shell text that waits for `release`. */
export const AWAIT_RELEASE = "until [ -e released ]; do sleep 0.05; done";
/** Shell text that needs 200 MiB at once. */
export const HOG = "dd if=/dev/zero of=/dev/null bs=200M count=1";

const PATIENCE_MS = 90_000;
const CHILD = fileURLToPath(new URL("../agent/child.js", import.meta.url));

// What the machine can do

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;
const PROBES = {
  linux: () => process.platform === "linux",
  root: () => process.platform === "linux" && process.getuid() === 0,
  setpriv: () => findProgram("setpriv") !== undefined,
  perfProgram: () => succeeds("perf", "stat", "--all-cpus", "--event", "task-clock", "true"),
  deviceNodes() {
    const node = join(scratch(), "zero");
    return succeeds("mknod", node, "c", "1", "5") && succeeds("head", "-c1", node);
  },
};
const abilities = new Map();

async function has(need) {
  if (abilities.has(need)) return abilities.get(need);
  if (need in PROBES) return abilities.set(need, PROBES[need]()).get(need);
  const agent = await startAgent({ workDir: scratch(), resources: PLENTY, onWarning() {} });
  await agent.close();
  for (const feature of agent.info.isolation.enforced) abilities.set(feature, true);
  return abilities.has(need);
}

/** A `test` for what needs features of `info.isolation`, or of PROBES. FAIRLOT_TEST_CGROUPS=required forbids a skip. */
export function testWith(...needs) {
  return (name, body) =>
    test(name, async ({ skip }) => {
      for (const need of needs) {
        if (await has(need)) continue;
        if (process.env.FAIRLOT_TEST_CGROUPS === "required") throw new Error(`${need} is required, and is missing`);
        skip(`it needs ${need}`);
      }
      await body({ skip });
    });
}

// Agents and tasks

export function scratch() {
  const path = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "fairlot-test-")));
  fs.chmodSync(path, 0o755);
  onTestFinished(() => fs.rmSync(path, { recursive: true, force: true }));
  return path;
}

/** A directory whose tasks are killed at the end, even if their agent has died or left them. */
export function newWorkDir() {
  const workDir = scratch();
  onTestFinished(async () => {
    const agent = await startAgent({ workDir, resources: PLENTY, isolation: "none" });
    await Promise.all(agent.tasks().map((task) => task.kill({ graceSeconds: 0 })));
    await agent.close();
  });
  return workDir;
}

/** `start` launches a command or a shell's text, and `run` also waits for its end. */
export async function openAgent({ hierarchies, workDir = newWorkDir(), ...options } = {}) {
  const warnings = [];
  const all = {
    workDir,
    resources: PLENTY,
    graceSeconds: 5,
    onWarning: (warning) => warnings.push(warning),
    ...options,
  };
  const agent = await (hierarchies ? startAgentIn(() => hierarchies, all) : startAgent(all));
  onTestFinished(async () => {
    await Promise.all(agent.tasks().map((task) => task.kill({ graceSeconds: 0 })));
    await agent.close();
  });
  const start = (command, spec) =>
    agent.launch({
      id: randomUUID(),
      command: typeof command === "string" ? ["sh", "-c", command] : command,
      resources: SMALL,
      ...spec,
    });
  const run = async (command, spec) => {
    const task = await start(command, spec);
    return { ...(await task.finished), task, stdout: read(task.stdoutPath), stderr: read(task.stderrPath) };
  };
  return { agent, warnings, workDir, start, run };
}

export function read(path) {
  return fs.existsSync(path) ? fs.readFileSync(path, "utf8") : "";
}

export async function until(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`this never came true: ${condition}`);
}

/** Waits until the task has printed that many lines. */
export async function linesOf(task, count = 1) {
  const lines = () => read(task.stdoutPath).split("\n").slice(0, -1);
  await until(() => lines().length >= count);
  return lines();
}

export function release(task) {
  fs.writeFileSync(join(task.sandboxPath, "released"), "");
}

/** A zombie is not, and may stay long where init is slow to collect it. */
export function isAlive(pid) {
  try {
    if (process.platform !== "linux") return process.kill(Number(pid), 0);
    return !/\) [ZX] /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Runs `body` in another process, so it can use only its arguments: the tools of child.js, and `input`. */
export function startChild(body, input, { cgroups = [], uid, env } = {}) {
  const order = JSON.stringify({ body: String(body), input, cgroups: cgroups.map(({ path }) => path), uid });
  const child = spawn(process.execPath, [CHILD, order], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  onTestFinished(kill);
  const printed = text(child.stdout);
  const failure = exited.then(([code]) => Promise.reject(new Error(`the child exited with ${code}`)));
  failure.catch(() => undefined);
  const said = new Promise((resolve) => child.once("message", resolve));
  return {
    kill,
    said: () => Promise.race([said, failure]),
    returned: async () => ((await exited)[0] === 0 ? JSON.parse(await printed) : failure),
  };
}

// Cgroups

/** The hierarchy that has the controller: v1's if there is one. With no name, v2. */
export function hierarchyOf(controller) {
  const all = findHierarchies();
  return all.find(({ controllers }) => controllers.includes(controller)) ?? all.find(({ version }) => version === 2);
}

/** Where the text of a /proc/PID/cgroup puts a process, for that controller. */
export function cgroupIn(memberships, controller) {
  const { version, own, controllers } = hierarchyOf(controller);
  const pathIn = (lines) => new RegExp(`^\\d+:${controllers.join(",")}:(.*)$`, "m").exec(lines)[1];
  const below = pathIn(memberships).slice(pathIn(read("/proc/self/cgroup")).length);
  return new Group(join(own, below), version);
}

export function cgroupOf(pid, controller) {
  return cgroupIn(read(`/proc/${pid}/cgroup`), controller);
}

/** The cgroups that the agents of a directory have, in all hierarchies. */
export function agentCgroups(workDir) {
  const roots = JSON.parse(read(join(workDir, "agent.json"))).layouts.flat();
  return roots.map(({ path, version }) => new Group(path, version));
}

export function taskCgroupNames(workDir) {
  return [...new Set(agentCgroups(workDir).flatMap((group) => group.childNames()))];
}

/** New cgroups beneath this process's own, one for each of the controllers. On v2 they are all the same. */
export function makeCgroups(...controllers) {
  const name = `fairlot-test-${randomUUID()}`;
  return controllers.map((controller) => {
    const { own, version } = hierarchyOf(controller);
    const group = new Group(own, version).child(name);
    fs.mkdirSync(group.path, { recursive: true });
    onTestFinished(() => until(() => group.removeTree()));
    return group;
  });
}

// Other programs

export function fakeProgram(name, script, folder = scratch()) {
  fs.writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(folder, name);
}

export function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

export const uuidOf = (index) => `GPU-${String(index).repeat(8)}-aaaa-bbbb-cccc-dddddddddddd`;

/** An agent's options for a machine with these cards, each a minor number or `{ minor, mig }`. */
export function withGpus(...cards) {
  const elements = cards.map((card, index) => {
    const { minor = card, mig = false } = card;
    const slice = "<mig_device><fb_memory_usage><total>9728 MiB</total></fb_memory_usage></mig_device>";
    return `<gpu id="00000000:0${index}:00.0">
      <product_name>Test Card</product_name>
      <mig_mode><current_mig>${mig ? "Enabled" : "N/A"}</current_mig></mig_mode>
      <uuid>${uuidOf(index)}</uuid>
      <minor_number>${minor}</minor_number>
      <fb_memory_usage><total>40960 MiB</total><used>1 MiB</used></fb_memory_usage>
      <mig_devices>${mig ? slice : "None"}</mig_devices>
    </gpu>`;
  });
  const report = `<?xml version="1.0" ?>
    <!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
    <nvidia_smi_log><attached_gpus>8</attached_gpus>${elements.join("")}</nvidia_smi_log>`;
  const nvidiaSmi = fakeProgram("nvidia-smi", `[ "$*" = "-q -x" ] || exit 2\necho '${report}'`);
  return { nvidiaSmi, resources: "cpus:1000;mem:1000000" };
}
