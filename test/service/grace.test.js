// Tasks in their grace period.
import { execFileSync } from "node:child_process";
import { afterEach, expect, test } from "vitest";
import { cleanUp, MAIN, startServer, until } from "../support/service.js";

afterEach(cleanUp);

const STUBBORN = ["sh", "-c", "trap 'echo term' TERM; echo ready; while :; do sleep 0.05; done"];
const KILLED = { state: "TASK_KILLED", exitCode: 137 };

const printed = (server, id, text, task = 0) =>
  until(async () => (await server.request("GET", `/v1/jobs/${id}/logs?task=${task}`)).body === text);
const kill = ({ url, token }, ...args) =>
  execFileSync(process.execPath, [MAIN, "kill", "--server", url, ...args], {
    env: { ...process.env, FAIRLOT_TOKEN: token },
  });

test("a server stops without waiting for a grace period, and the next one finishes the kill", async () => {
  const first = await startServer();
  for (const [id, graceSeconds] of Object.entries({ long: 3600, short: 3 })) {
    await first.submit({ id, command: STUBBORN, graceSeconds });
    await printed(first, id, "ready\n");
    kill(first, id);
  }
  await printed(first, "long", "ready\nterm\n");
  expect(await first.stop()).toBe(0);

  const second = await startServer({ workDir: first.workDir });
  expect((await second.ended("short")).state).toBe("JOB_KILLED");
  expect((await second.job("long")).state).toBe("JOB_RUNNING");
  kill(second, "--now", "long");
  expect((await second.ended("long")).state).toBe("JOB_KILLED");
  expect(await second.output("long")).toBe("ready\nterm\n");
});

test("kill --now ends one task, or all, without the grace period", async () => {
  const server = await startServer();
  const { id } = await server.submit({ command: STUBBORN, graceSeconds: 3600, count: 2, retries: 1 });
  for (const task of [0, 1]) await printed(server, id, "ready\n", task);
  expect((await server.request("POST", `/v1/jobs/${id}/kill?now=soon`)).status).toBe(400);
  kill(server, "--now", "--task", "1", id);
  await until(async () => (await server.job(id)).tasks[1].state === "TASK_KILLED");
  expect((await server.job(id)).tasks[0].finishedAt).toBeUndefined();
  kill(server, "--now", id);
  expect(await server.ended(id)).toMatchObject({ state: "JOB_KILLED", tasks: [KILLED, KILLED] });
});
