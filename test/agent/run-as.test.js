import { chmodSync } from "node:fs";
import { userInfo } from "node:os";
import { expect, onTestFinished } from "vitest";
import { NOBODY, cgroupOf, linesOf, newWorkDir, openAgent, testWith } from "../support/agents.js";

const test = testWith("root", "setpriv");

test("a task runs as that user, who can write only to its sandbox and its output", async () => {
  const { run } = await openAgent({ runAs: "nobody" });
  const script = `id -u; id -G; echo $USER; touch own && echo own; echo again >>/dev/stderr
    touch ../other 2>/dev/null || echo refused; cat ../journal 2>/dev/null || echo refused`;
  expect(await run(script)).toMatchObject({
    stdout: `${NOBODY}\n${NOBODY}\nnobody\nown\nrefused\nrefused\n`,
    stderr: "again\n",
  });
});

test("a task's variables reach nothing that runs as root", async () => {
  const { run } = await openAgent({ runAs: "nobody" });
  // Each program that is started with it complains once.
  const { stderr } = await run(["true"], { env: { LD_PRELOAD: "/no/such/library.so" } });
  expect(stderr.match(/library\.so/g)).toHaveLength(1);
});

testWith(
  "root",
  "setpriv",
  "memory",
)("such a task cannot raise its limits", async () => {
  const { start, run } = await openAgent({ runAs: "nobody" });
  const [pid] = await linesOf(await start("echo $$; exec sleep 600"));
  const { path, version } = cgroupOf(pid, "memory");
  const limit = `${path}/${version === 1 ? "memory.limit_in_bytes" : "memory.max"}`;
  expect((await run(["sh", "-c", 'test -r "$0" && ! test -w "$0"', limit])).state).toBe("TASK_FINISHED");
});

test("the agent's umask does not shut the user out of the sandbox", async () => {
  const workDir = newWorkDir();
  const umask = process.umask(0o077);
  onTestFinished(() => void process.umask(umask));
  const { run } = await openAgent({ workDir, runAs: "nobody" });
  expect((await run(["touch", "own"])).state).toBe("TASK_FINISHED");
});

test("a workDir that the user cannot reach is reported at the start", async () => {
  const workDir = newWorkDir();
  chmodSync(workDir, 0o700);
  const { warnings } = await openAgent({ workDir, runAs: "nobody", isolation: "none" });
  expect(warnings).toEqual([{ code: "SANDBOX_UNREACHABLE", message: expect.stringContaining(workDir) }]);
});

testWith("linux")("an unknown user is refused, and the agent's own needs no rights", async () => {
  await expect(openAgent({ runAs: "no-such-user" })).rejects.toThrow("no such user");
  const { run } = await openAgent({ runAs: userInfo().username });
  expect((await run(["id", "-u"])).stdout).toBe(`${process.getuid()}\n`);
});
