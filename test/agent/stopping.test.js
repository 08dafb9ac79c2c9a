import { describe, expect, test } from "vitest";
import {
  AWAIT_RELEASE,
  FOREVER,
  isAlive,
  linesOf,
  openAgent,
  read,
  release,
  testWith,
  until,
} from "../support/agents.js";

const STUBBORN = 'trap "" TERM; echo $$; exec sleep 600';
const TIDY = `trap 'echo stopping; ${AWAIT_RELEASE}; echo done; exit 0' TERM; echo ready; while :; do sleep 0.05; done`;

describe.for(["auto", "none"])("with isolation %s", (isolation) => {
  test("a task is stopped at its time limit, and not before a distant one", async () => {
    const { run } = await openAgent({ isolation });
    const result = await run(FOREVER, { timeoutSeconds: 0.2 });
    expect(result).toMatchObject({ state: "TASK_FAILED", reason: "REASON_TIMEOUT" });
    expect(result.usage.wallSeconds).toBeGreaterThanOrEqual(0.2);
    expect((await run(["sleep", "0.1"], { timeoutSeconds: 1e9 })).state).toBe("TASK_FINISHED");
  });

  test.for([
    ["a task", ["sh", "-c", TIDY]],
    ["a child of a task that has gone", ["sh", "-c", 'sh -c "$0" & wait', TIDY]],
  ])("%s gets one SIGTERM, and time to clean up", async ([, command]) => {
    const task = await (await openAgent({ isolation, graceSeconds: 600 })).start(command);
    await linesOf(task);
    void task.kill();
    await linesOf(task, 2);
    const killed = task.kill();
    release(task);
    expect(await killed).toMatchObject({ state: "TASK_KILLED", reason: "REASON_KILLED" });
    expect(read(task.stdoutPath)).toBe("ready\nstopping\ndone\n");
  });

  test("SIGKILL follows the grace period, which a later kill can shorten", async () => {
    const task = await (await openAgent({ isolation })).start(STUBBORN);
    const [pid] = await linesOf(task);
    void task.kill({ graceSeconds: 600 });
    const killedAt = Date.now();
    const { exitCode, finishedAt } = await task.kill({ graceSeconds: 0.2 });
    expect([exitCode, finishedAt >= killedAt + 200]).toEqual([137, true]);
    await until(() => !isAlive(pid));
  });

  test("a task that is killed as it starts still gets SIGTERM", async () => {
    const { start } = await openAgent({ isolation, graceSeconds: 600 });
    for (let micros = 0; micros < 3000; micros += 20) {
      const task = await start(FOREVER);
      for (const end = performance.now() + micros / 1000; performance.now() < end;);
      expect(await task.kill()).toMatchObject({ state: "TASK_KILLED", exitCode: 143 });
    }
  });

  test("what a task leaves in the background is killed", async () => {
    const { state, stdout } = await (await openAgent({ isolation })).run("(sleep 600 & echo $!)");
    expect(state).toBe("TASK_FINISHED");
    await until(() => !isAlive(stdout.trim()));
  });

  testWith("linux")(
    "a task that has ended keeps its result, though the agent was too busy to notice before a kill",
    async () => {
      const task = await (await openAgent({ isolation })).start(`echo $PPID; ${AWAIT_RELEASE}`);
      const [wrapper] = await linesOf(task);
      release(task);
      while (isAlive(wrapper));
      expect((await task.kill()).state).toBe("TASK_FINISHED");
    },
  );

  test("close() waits for a task that is being stopped", async () => {
    const { agent, start } = await openAgent({ isolation });
    const task = await start(STUBBORN);
    await linesOf(task);
    void task.kill({ graceSeconds: 0.2 });
    await agent.close();
    expect(task.state).toBe("TASK_KILLED");
  });

  test("close({ kill: true }) ends every task", async () => {
    const { agent, start } = await openAgent({ isolation, graceSeconds: 0.1 });
    const tasks = [await start(FOREVER), await start(STUBBORN)];
    await linesOf(tasks[1]);
    await agent.close({ kill: true });
    expect(tasks.map(({ state }) => state)).toEqual(["TASK_KILLED", "TASK_KILLED"]);
  });
});

testWith("kill")("an agent that leaves lets the next see to what a task's first process has left", async () => {
  const { agent, start, workDir } = await openAgent({ graceSeconds: 600 });
  const task = await start(["sh", "-c", 'echo $PPID; sh -c "$0" & wait', TIDY]);
  const [wrapper] = await linesOf(task, 2);
  void task.kill();
  await linesOf(task, 3);
  await until(() => !isAlive(wrapper));
  await agent.leave();
  const [found] = (await openAgent({ workDir })).agent.tasks();
  release(task);
  expect((await found.finished).state).toBe("TASK_KILLED");
  expect(read(task.stdoutPath)).toBe(`${wrapper}\nready\nstopping\ndone\n`);
});
