import { chmodSync, chownSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { NOBODY, cgroupOf, linesOf, newWorkDir, openAgent, scratch, testWith } from "../support/agents.js";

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

test("a failure names a lack of permission, and is the same whatever a closed folder holds", async () => {
  const { run } = await openAgent({ runAs: "nobody" });
  const [closed, open] = [join(scratch(), "a\\n\nb"), scratch()];
  mkdirSync(closed, 0o700);
  mkdirSync(join(closed, "folder"));
  writeFileSync(join(closed, "text"), "");
  writeFileSync(join(closed, "script"), "#!/secret\n", { mode: 0o755 });
  symlinkSync(closed, join(open, "door"));
  const ways = [
    (name) => run(["true"], { cwd: join(closed, name) }),
    (name) => run([join(closed, name)]),
    (name) => run([name], { env: { PATH: closed } }),
    (name) => (symlinkSync(join(closed, name), join(open, name)), run([join(open, name)])),
    (name) => {
      writeFileSync(join(open, "job"), `#!door/${name}\n`, { mode: 0o755 });
      return run(["./job"], { cwd: open });
    },
  ];
  for (const way of ways) {
    const told = new Set();
    for (const name of ["folder", "text", "script", "nothing"]) {
      const { state, reason, exitCode, message } = await way(name);
      expect(message).toContain('the user "nobody" has no permission to enter');
      told.add([state, reason, exitCode, message.replaceAll(name, "NAME")].join());
    }
    expect([...told]).toHaveLength(1);
  }
});

test("a program is judged by the user's own rights, with those of its group", async () => {
  const { run } = await openAgent({ runAs: "nobody" });
  const cwd = scratch();
  const messageWith = async (mode, gid) => {
    writeFileSync(join(cwd, "job"), "#!/no/python\n");
    chownSync(join(cwd, "job"), 0, gid);
    chmodSync(join(cwd, "job"), mode);
    return (await run(["./job"], { cwd })).message;
  };
  expect(await messageWith(0o750, 0)).toContain('"nobody" has no permission to run it');
  expect(await messageWith(0o711, 0)).toContain('"nobody" has no permission to read "./job"');
  expect(await messageWith(0o750, NOBODY)).toContain('there is no program "/no/python"');
});

test("more variables than a job has room for all reach the task", async () => {
  const env = Object.fromEntries(Array.from({ length: 16_000 }, (_, index) => [`V${index}`, "1"]));
  for (const runAs of ["nobody", undefined]) {
    const { message, stdout } = await (await openAgent({ runAs })).run(["env"], { env });
    expect([message, stdout.match(/^V\d+=1$/gm)?.length]).toEqual([undefined, 16_000]);
    expect(stdout).not.toContain("FAIRLOT_ENV_");
  }
});
