import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  AWAIT_RELEASE,
  linesOf,
  newWorkDir,
  openAgent,
  read,
  release,
  startChild,
  testWith,
  until,
} from "../support/agents.js";

const MIB = 2 ** 20;
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");
const REOPENS = "echo a >&2; echo b >/dev/stderr; echo c >&2; echo d; echo e >/dev/stdout; echo f";
const FLOOD = "seq 500000";

function expectCut(text) {
  const [, kept, tail] = /^([^]*)\n\[fairlot: stdout has reached its limit of 1 MiB.*\]\n([^]*)$/.exec(text);
  const whole = numbers(500_000);
  expect([kept === whole.slice(0, MIB), tail === whole.slice(-65_536)]).toEqual([true, true]);
}

describe.for(["auto", "none"])("with isolation %s", (isolation) => {
  test.for(["", "sleep 0.4; "])("`%secho >/dev/stderr` adds to the log", async (pause) => {
    const { run } = await openAgent({ isolation });
    const result = await run(pause + REOPENS);
    expect(result).toMatchObject({ stdout: "d\ne\nf\n", stderr: "a\nb\nc\n" });
    expect(result).not.toHaveProperty("outputTruncated");
  });

  test("output is cut at the limit, which the log and the result say, and the task goes on", async () => {
    const { run } = await openAgent({ isolation, maxOutputMiB: 1 });
    const { stdout, ...result } = await run(`${FLOOD}; echo fine >&2`);
    expectCut(stdout);
    const message = "its output was cut at the limit of 1 MiB";
    expect(result).toMatchObject({ state: "TASK_FINISHED", outputTruncated: true, message, stderr: "fine\n" });
  });

  test.for([3, 100_000])("%i lines are whole though the task kills its process group", async (count) => {
    const { run } = await openAgent({ isolation });
    expect((await run(`seq ${count}; kill -KILL 0`)).stdout === numbers(count)).toBe(true);
  });

  test.for([0, 400])("output stays whole and bounded if the agent is killed after %i ms", async (afterMs) => {
    const workDir = newWorkDir();
    const scripts = { short: "echo short", long: `echo ready; ${AWAIT_RELEASE}; seq 100000`, flood: FLOOD };
    const child = startChild(
      async ({ startAgent, say }, { options, scripts, afterMs }) => {
        const agent = await startAgent({ ...options, resources: "cpus:9;gpus:0", onWarning() {} });
        const launch = ([id, text]) => agent.launch({ id, command: ["sh", "-c", text], resources: "cpus:1" });
        say(await Promise.all(Object.entries(scripts).map(launch)));
        if (afterMs > 0) await new Promise((resolve) => setTimeout(resolve, afterMs));
        process.kill(process.pid, "SIGKILL");
      },
      { options: { workDir, isolation, maxOutputMiB: 1 }, scripts, afterMs },
    );
    const [short, long, flood] = await child.said();
    await expect(child.returned()).rejects.toThrow("exited");
    await linesOf(long);
    release(long);
    await until(() => read(long.stdoutPath) === `ready\n${numbers(100_000)}` && read(short.stdoutPath) === "short\n");
    await until(() => statSync(flood.stdoutPath).size > MIB);
    const { agent } = await openAgent({ workDir, isolation });
    const found = agent.tasks().find(({ id }) => id === "flood");
    expect(await found.finished).toMatchObject({ state: "TASK_FINISHED", outputTruncated: true });
    expectCut(read(flood.stdoutPath));
  });
});

testWith("root", "setpriv")("another user's task can open /dev/stderr", async () => {
  const { run } = await openAgent({ runAs: "nobody" });
  expect(await run(REOPENS)).toMatchObject({ stdout: "d\ne\nf\n", stderr: "a\nb\nc\n" });
});

test("Infinity is no limit, and 0 is refused", async () => {
  const { run } = await openAgent({ maxOutputMiB: Infinity });
  expect((await run(FLOOD)).stdout === numbers(500_000)).toBe(true);
  await expect(openAgent({ maxOutputMiB: 0 })).rejects.toThrow("maxOutputMiB");
});
