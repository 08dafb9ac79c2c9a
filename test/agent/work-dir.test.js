import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Journal } from "../../dist/runtime/agent/journal.js";
import {
  AWAIT_RELEASE,
  FOREVER,
  PLENTY,
  isAlive,
  linesOf,
  newWorkDir,
  openAgent,
  release,
  scratch,
  startChild,
  testWith,
  until,
  withGpus,
} from "../support/agents.js";

const IN_USE = { code: "WORK_DIR_IN_USE" };

test("two agents cannot share a workDir, by any of its names", async () => {
  const { agent, workDir, run } = await openAgent();
  const link = join(scratch(), "link");
  symlinkSync(workDir, link);
  await expect(openAgent({ workDir })).rejects.toMatchObject(IN_USE);
  await expect(openAgent({ workDir: link })).rejects.toMatchObject(IN_USE);
  expect((await run(["true"])).state).toBe("TASK_FINISHED");
  await agent.close();
  expect((await openAgent({ workDir: link })).agent.tasks()).toHaveLength(1);
});

test("another process has the workDir until it dies", async () => {
  const workDir = newWorkDir();
  const child = startChild(
    async ({ startAgent, say }, options) => {
      await (await startAgent(options)).launch({ id: "t", command: ["sleep", "600"], resources: "cpus:1" });
      say(process.pid);
    },
    { workDir, resources: PLENTY, isolation: "none" },
  );
  const pid = await child.said();
  await expect(openAgent({ workDir })).rejects.toThrow(`process ${pid}`);
  await child.kill();
  expect((await openAgent({ workDir })).agent.tasks()).toHaveLength(1);
});

/** A child has a copy of each of its parent's descriptors from its fork until its exec. This one keeps the lock's. */
function lendLock(workDir) {
  const descriptor = readdirSync("/proc/self/fd").find(
    (each) => existsSync(`/proc/self/fd/${each}`) && readlinkSync(`/proc/self/fd/${each}`) === `${workDir}/agent.lock`,
  );
  const child = spawn("sleep", ["600"], { stdio: [Number(descriptor), "ignore", "ignore"] });
  onTestFinished(() => child.kill("SIGKILL"));
}

testWith("linux")("a closed agent's workDir is free though a child still has the lock's descriptor", async () => {
  const { agent, workDir } = await openAgent();
  lendLock(workDir);
  await agent.close();
  await expect(openAgent({ workDir })).resolves.toBeDefined();
});

testWith("linux")("a dead agent's workDir is waited for while a child still has the lock's descriptor", async () => {
  const workDir = newWorkDir();
  const script = "exec 9>>agent.lock; flock 9; echo $$ >&9; sleep 0.2 &";
  await once(spawn("sh", ["-c", script], { cwd: workDir, stdio: "ignore" }), "exit");
  await expect(openAgent({ workDir })).resolves.toBeDefined();
});

test("a closed agent leaves its tasks, results and id to the next", async () => {
  const first = await openAgent({ id: "node-7" });
  const { task, stdout, stderr, ...result } = await first.run("echo out; echo err >&2; exit 9");
  const running = await first.start(`${AWAIT_RELEASE}; exit 5`);
  await first.agent.close();
  expect(await running.finished).toMatchObject({ state: "TASK_RUNNING", reason: "REASON_AGENT_CLOSED" });
  await expect(first.start(["true"])).rejects.toMatchObject({ code: "CLOSED" });

  const { agent } = await openAgent({ workDir: first.workDir });
  const [ended, resumed] = agent.tasks();
  expect([agent.info.id, ended.id, resumed.id]).toEqual(["node-7", task.id, running.id]);
  expect([await ended.finished, stdout, stderr]).toEqual([result, "out\n", "err\n"]);
  release(resumed);
  expect((await resumed.finished).exitCode).toBe(5);
});

test("the next agent counts the shares of a GPU as finely as the one that started them", async () => {
  const share = (gpuShare) => ({ resources: undefined, gpuShare });
  const first = await openAgent(withGpus(0));
  for (let i = 0; i < 2; i++) await first.start(FOREVER, share(0.3334));
  await first.agent.close();
  const { start } = await openAgent({ ...withGpus(0), workDir: first.workDir });
  expect((await start(FOREVER, { id: "over", ...share(0.3334) })).state).toBe("TASK_ERROR");
  expect((await start(FOREVER, { id: "rest", ...share(0.3332) })).gpus).toHaveLength(1);
});

test("a time limit holds under the next agent", async () => {
  const first = await openAgent();
  await first.start(FOREVER, { timeoutSeconds: 0.3 });
  await first.agent.close();
  const [task] = (await openAgent({ workDir: first.workDir })).agent.tasks();
  expect((await task.finished).reason).toBe("REASON_TIMEOUT");
});

test("a kill is not lost on a task that has yet to record its pid", async () => {
  const first = await openAgent({ isolation: "none" });
  const task = await first.start("echo; exec sleep 600");
  await linesOf(task);
  await first.agent.close();
  const journal = new Journal(join(dirname(task.sandboxPath), "journal"));
  const { launch, pid } = journal.read();
  writeFileSync(journal.path, `${JSON.stringify({ launch })}\n`);
  const killed = (await openAgent({ workDir: first.workDir })).agent.tasks()[0].kill({ graceSeconds: 0 });
  await sleep(50);
  journal.add({ pid });
  expect((await killed).state).toBe("TASK_KILLED");
});

test("an agent on a copy of a workDir leaves the original's tasks alone", async () => {
  const original = await openAgent();
  const task = await original.start(`echo $$; ${AWAIT_RELEASE}`);
  const [pid] = await linesOf(task);
  const workDir = newWorkDir();
  cpSync(original.workDir, workDir, { recursive: true });
  expect((await openAgent({ workDir })).agent.tasks().map(({ state }) => state)).toEqual(["TASK_LOST"]);
  expect(isAlive(pid)).toBe(true);
  release(task);
  expect((await task.finished).state).toBe("TASK_FINISHED");
});

test("a launch that was cut short while it was recorded is cleared away, after old results too", async () => {
  const first = await openAgent();
  await first.run(["true"]);
  await first.agent.close();
  const folder = join(first.workDir, "tasks", "cut-0123456789abcdef");
  mkdirSync(folder);
  appendFileSync(join(folder, "journal"), '{"launch":{"id":"cu');
  expect((await openAgent({ workDir: first.workDir })).agent.tasks()).toHaveLength(1);
  await until(() => !existsSync(folder));
});

test.for([
  ["{", "damaged"],
  ['{"version":1}', "damaged"],
  ['{"version":2}', "newer"],
])("a state of %s is refused", async ([state, problem]) => {
  const workDir = scratch();
  writeFileSync(join(workDir, "agent.json"), state);
  // Twice, since a refusal must give up the lock.
  for (let i = 0; i < 2; i++) {
    await expect(openAgent({ workDir })).rejects.toMatchObject({
      code: "STORAGE_FAILED",
      message: expect.stringContaining(problem),
    });
  }
});

test("a workDir that is a file is refused", async () => {
  const workDir = join(scratch(), "file");
  writeFileSync(workDir, "");
  await expect(openAgent({ workDir })).rejects.toMatchObject({ code: "STORAGE_FAILED" });
});
