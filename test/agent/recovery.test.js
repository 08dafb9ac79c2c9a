import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test as plainTest } from "vitest";
import {
  AWAIT_RELEASE,
  HOG,
  PLENTY,
  SMALL,
  agentCgroups,
  isAlive,
  linesOf,
  newWorkDir,
  openAgent,
  read,
  release,
  scratch,
  startChild,
  taskCgroupNames,
  testWith,
  until,
  uuidOf,
  withGpus,
} from "../support/agents.js";

const withCgroups = testWith("memory", "kill");

/** Has another process launch the tasks, and kills it once each has printed a line. */
async function launchAndDie(options, tasks) {
  const specs = Object.entries(tasks).map(([id, { script, ...spec }]) => {
    return { id, command: ["sh", "-c", `echo $$ $PPID; ${script}`], resources: SMALL, ...spec };
  });
  const child = startChild(
    async ({ startAgent, say }, { options, specs }) => {
      const agent = await startAgent({ ...options, onWarning() {} });
      say(await Promise.all(specs.map(agent.launch)));
    },
    { options: { resources: PLENTY, ...options }, specs },
  );
  const launched = {};
  for (const { id, stdoutPath, sandboxPath } of await child.said()) {
    const [pid, wrapper] = (await linesOf({ stdoutPath }))[0].split(" ").map(Number);
    launched[id] = { pid, wrapper, sandboxPath };
  }
  await child.kill();
  return launched;
}

const byId = (agent) => Object.fromEntries(agent.tasks().map((task) => [task.id, task]));

describe.for([
  ["cgroups", withCgroups],
  ["none", plainTest],
])("with isolation %s", ([isolation, test]) => {
  test("tasks outlive their agent, and the next finds them, their GPUs and their exit codes", async () => {
    const options = { workDir: newWorkDir(), isolation, ...withGpus(1, 2, 3, 0) };
    const before = await launchAndDie(options, {
      meanwhile: { script: `sleep 600 & echo $!; ${AWAIT_RELEASE}; exit 3`, resources: "gpus:1", gpuIndices: [0] },
      later: { script: `${AWAIT_RELEASE}; exit 4`, resources: "gpus:2", gpuIndices: [1, 3] },
      endless: { script: "exec sleep 600", gpuShare: 0.6, gpuIndices: [2] },
    });
    release(before.meanwhile);
    await until(() => !isAlive(before.meanwhile.wrapper));

    const { agent, run } = await openAgent(options);
    const { meanwhile, later, endless } = byId(agent);
    expect([later.state, endless.state]).toEqual(["TASK_RUNNING", "TASK_RUNNING"]);
    expect(await meanwhile.finished).toMatchObject({ state: "TASK_FAILED", exitCode: 3 });
    const [, straggler] = await linesOf(meanwhile, 2);
    await until(() => !isAlive(straggler));
    expect(later.gpus).toEqual([uuidOf(1), uuidOf(3)]);
    expect((await run(["true"], { resources: "gpus:2" })).reason).toBe("REASON_INSUFFICIENT_RESOURCES");
    expect((await run(["true"], { gpuShare: 0.5 })).task.gpus).toEqual([uuidOf(0)]);

    release(later);
    expect(await later.finished).toMatchObject({ state: "TASK_FAILED", exitCode: 4 });
    expect(await endless.kill()).toMatchObject({ state: "TASK_KILLED", exitCode: 143 });
    expect((await run(["true"], { resources: "gpus:4" })).state).toBe("TASK_FINISHED");
    expect(taskCgroupNames(options.workDir)).toEqual([]);
  });

  test("an agent can be killed at any moment of a stream of launches", async () => {
    const [options, marks] = [{ workDir: newWorkDir(), isolation, resources: PLENTY }, scratch()];
    // Each round starts Node, which takes seconds under emulation.
    const rounds = Number(process.env.FAIRLOT_TEST_KILLS ?? 8);
    for (let round = 0; round < rounds; round++) {
      const child = startChild(
        async ({ startAgent, say }, { options, marks, round }) => {
          const agent = await startAgent(options);
          const stream = async (lane) => {
            for (let count = 0; ; count++) {
              const id = `${round}-${lane}-${count}`;
              const command = ["sh", "-c", `echo >>${id}; sleep 600 & exit ${count % 100}`];
              const task = await agent.launch({ id, command, cwd: marks, resources: "cpus:1;mem:64" });
              if (count === 1 && lane === 0) say("launching");
              await task.finished;
            }
          };
          await Promise.all([0, 1, 2].map(stream));
        },
        { options, marks, round },
      );
      await child.said();
      await sleep(Math.random() * 50);
      await child.kill();
    }

    const { agent, warnings } = await openAgent(options);
    const ran = [];
    for (const task of agent.tasks()) {
      const { state, exitCode } = await task.finished;
      if (state === "TASK_LOST") continue;
      ran.push(task.id);
      expect([exitCode, read(join(marks, task.id))]).toEqual([task.id.split("-")[2] % 100, "\n"]);
    }
    // So a task is lost only if it never ran.
    expect(readdirSync(marks).sort()).toEqual(ran.sort());
    expect(ran.length).toBeGreaterThanOrEqual(rounds);
    expect([taskCgroupNames(options.workDir), warnings]).toEqual([[], []]);
  });
});

withCgroups("what happened while there was no agent is reported", async () => {
  const workDir = newWorkDir();
  const before = await launchAndDie(
    { workDir },
    {
      hog: { script: `${AWAIT_RELEASE}; ${HOG}; exit 0`, resources: "cpus:1;mem:48" },
      unseen: { script: "exec sleep 600" },
    },
  );
  release(before.hog);
  process.kill(before.unseen.wrapper, "SIGKILL");
  await until(() => !isAlive(before.hog.wrapper) && !isAlive(before.unseen.wrapper));
  const { hog, unseen } = byId((await openAgent({ workDir })).agent);
  expect((await hog.finished).reason).toBe("REASON_CONTAINER_LIMITATION_MEMORY");
  expect(await unseen.finished).toMatchObject({ state: "TASK_LOST", reason: "REASON_NO_EXIT_STATUS" });
  await until(() => !isAlive(before.unseen.pid));
});

withCgroups("a cgroup that no task has is destroyed, with its processes", async () => {
  const first = await openAgent();
  const kept = await first.start(["sleep", "600"]);
  await first.agent.close();
  const stray = spawn("sleep", ["600"]);
  onTestFinished(() => stray.kill("SIGKILL"));
  const exited = once(stray, "exit");
  for (const root of agentCgroups(first.workDir)) {
    mkdirSync(root.child("orphan").path, { recursive: true });
    root.child("orphan").write("cgroup.procs", stray.pid);
  }
  const { agent } = await openAgent({ workDir: first.workDir });
  expect(await exited).toEqual([null, "SIGKILL"]);
  expect(taskCgroupNames(first.workDir)).toEqual([expect.stringContaining(kept.id)]);
  expect(agent.tasks().map(({ state }) => state)).toEqual(["TASK_RUNNING"]);
});

withCgroups("the next agent starts without waiting out a grace period that is under way", async () => {
  const workDir = newWorkDir();
  const child = startChild(
    async ({ startAgent, say, read }, options) => {
      const agent = await startAgent(options);
      const command = ["sh", "-c", `(trap "" TERM; echo $PPID; exec sleep 600) & wait`];
      const task = await agent.launch({ id: "slow", command, resources: "cpus:1" });
      while (read(task.stdoutPath) === "") await new Promise((resolve) => setTimeout(resolve, 20));
      void task.kill({ graceSeconds: 600 });
      say(read(task.stdoutPath).trim());
    },
    { workDir, resources: PLENTY },
  );
  const wrapper = await child.said();
  await child.kill();
  await until(() => !isAlive(wrapper));
  const { slow } = byId((await openAgent({ workDir })).agent);
  expect(slow.state).toBe("TASK_RUNNING");
  expect((await slow.kill({ graceSeconds: 0 })).state).toBe("TASK_KILLED");
});
