// An agent as a part of somebody's program.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { PLENTY, agentCgroups, newWorkDir, openAgent, startChild, testWith } from "../support/agents.js";

test("an agent works in a worker thread, and the next takes over when the thread is ended", async () => {
  const workDir = newWorkDir();
  const worker = new Worker(
    `const { parentPort, workerData } = require("node:worker_threads");
    import(workerData.url).then(async ({ startAgent }) => {
      const agent = await startAgent({ ...workerData.options, onWarning() {} });
      const start = (id, script) => agent.launch({ id, command: ["sh", "-c", script], resources: "cpus:1" });
      const [failing, killed] = [await start("a", "exit 7"), await start("b", "sleep 600")];
      await start("left", "sleep 600");
      parentPort.postMessage([await failing.finished, await killed.kill()]);
    });`,
    {
      eval: true,
      workerData: {
        url: new URL("../../dist/runtime/agent/index.js", import.meta.url).href,
        options: { workDir, resources: PLENTY },
      },
    },
  );
  const [results] = await once(worker, "message").finally(() => worker.terminate());
  expect(results).toMatchObject([{ exitCode: 7 }, { state: "TASK_KILLED" }]);
  const { agent } = await openAgent({ workDir });
  expect(agent.tasks().find(({ id }) => id === "left").state).toBe("TASK_RUNNING");
});

test("a program lives while its tasks run, and then ends and leaves no cgroup, without a close", async () => {
  const workDir = newWorkDir();
  const child = startChild(
    async ({ startAgent }, options) => {
      const agent = await startAgent({ ...options, onWarning() {} });
      const task = await agent.launch({ id: "t", command: ["sleep", "0.3"], resources: "cpus:1", timeoutSeconds: 600 });
      return (await task.finished).state;
    },
    { workDir, resources: PLENTY },
  );
  expect(await child.returned()).toBe("TASK_FINISHED");
  expect(agentCgroups(workDir).filter(({ path }) => existsSync(path))).toEqual([]);
});

testWith("linux")("a program that has run out of descriptors gets failures, and goes on", async () => {
  const child = startChild(
    async ({ startAgent, runProgram }, options) => {
      const { openSync, closeSync } = process.getBuiltinModule("node:fs");
      await runProgram("prlimit", ["--nofile=100", `--pid=${process.pid}`], 60);
      const agent = await startAgent({ ...options, onWarning() {} });
      const run = async () => (await agent.launch({ id: "t", command: ["true"], resources: "cpus:1" })).finished;
      const held = [];
      try {
        for (;;) held.push(openSync("/dev/null"));
      } catch {
        const [{ failure }, refused] = [await runProgram("true", [], 0.05), await run()];
        held.forEach((descriptor) => closeSync(descriptor));
        return [failure, refused.reason, (await run()).state];
      }
    },
    { workDir: newWorkDir(), resources: PLENTY },
  );
  expect(await child.returned()).toEqual([expect.stringContaining("EMFILE"), "REASON_LAUNCH_FAILED", "TASK_FINISHED"]);
});
