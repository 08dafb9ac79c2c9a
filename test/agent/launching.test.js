import { closeSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { cFunction, hasCFunction } from "../../dist/system/libc.js";
import { fakeProgram, openAgent, scratch, stubEnv, testWith } from "../support/agents.js";

const SHELL_TEXTS = [
  "$(touch pwned)",
  "`touch pwned`",
  "; touch pwned",
  "a  b",
  "*",
  "'",
  '"',
  "\\",
  "a\nb\n",
  "",
  "--",
  "-n",
  "$HOME",
  "é漢😀",
];
const variablesIn = (stdout) => Object.fromEntries(stdout.split("\0").map((each) => each.split(/=(.*)/s, 2)));

describe.for(["auto", "none"])("with isolation %s", (isolation) => {
  test("a task runs in its sandbox, with no input and its output in files", async () => {
    const { run } = await openAgent({ isolation });
    const result = await run('cat; pwd; echo "$FAIRLOT_TASK_ID $FAIRLOT_SANDBOX" >&2', { id: "first" });
    const { sandboxPath } = result.task;
    expect(result).toMatchObject({ state: "TASK_FINISHED", exitCode: 0 });
    expect([result.stdout, result.stderr]).toEqual([`${sandboxPath}\n`, `first ${sandboxPath}\n`]);
    const cwd = scratch();
    expect((await run(["pwd"], { cwd })).stdout).toBe(`${cwd}\n`);
  });

  test("failures are told apart", async () => {
    const { run } = await openAgent({ isolation });
    const failed = (exitCode, reason) => ({ state: "TASK_FAILED", exitCode, reason });
    const unrunnable = join(scratch(), "text");
    writeFileSync(unrunnable, "");
    expect(await run("exit 127")).toMatchObject(failed(127, "REASON_COMMAND_FAILED"));
    expect(await run(["no-such-program"], { env: { PATH: scratch() } })).toMatchObject(
      failed(127, "REASON_COMMAND_NOT_FOUND"),
    );
    expect(await run([unrunnable])).toMatchObject(failed(126, "REASON_COMMAND_NOT_FOUND"));
    expect(await run("kill -KILL $$")).toMatchObject({ exitCode: 137, message: "it exited with 137 (SIGKILL)" });
    expect(await run("trap '' TERM; kill 0; exit 6")).toMatchObject(failed(6, "REASON_COMMAND_FAILED"));
  });

  testWith("linux")("a task inherits no descriptors", async ({ skip }) => {
    if (!hasCFunction("posix_spawn_file_actions_addclosefrom_np")) skip("it needs glibc 2.34");
    const inheritable = cFunction("int dup(int)")(2);
    onTestFinished(() => closeSync(inheritable));
    expect((await (await openAgent({ isolation })).run("ls /proc/$$/fd; :")).stdout).toBe("0\n1\n2\n");
  });

  testWith("linux")("a task inherits no ignored or blocked signals", async () => {
    const { run } = await openAgent({ isolation });
    // The C library keeps 32 and 33 to itself.
    const { stdout } = await run(["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"]);
    expect(stdout.match(/\b\w{16}\b/g).map((mask) => BigInt(`0x${mask}`) & 0x7fffffffn)).toEqual([0n, 0n]);
  });
});

test.for([
  ["./job", "echo\n", 0o644, /"\.\/job" is not executable/],
  ["job", "echo\n", 0o755, /for the file in its cwd, write "\.\/job"/],
  ["echo hi", "", 0o755, /each argument as an item of its own/],
  ["./job", "#!/no/python -u\n", 0o755, /no program "\/no\/python", which the first line/],
  ["./job", "#!/bin/sh\r\necho\r\n", 0o755, /Windows line endings/],
  ["./job", "#!/usr/bin/env sh\r\necho\r\n", 0o755, /Windows line endings/],
  ["./job", "#!/bin/sh\nexit 127\n", 0o755, /^it exited with 127$/],
])("the failure of %s, beside a file with %j, is explained", async ([name, text, mode, message]) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "job"), text, { mode });
  expect((await (await openAgent()).run([name], { cwd })).message).toMatch(message);
});

test("no shell reads a command's name, arguments, variables or directory", async () => {
  const { run } = await openAgent();
  const program = fakeProgram("a b;$(touch pwned)", `printf '%s\\0' "$@"`);
  const cwd = join(scratch(), "$(touch pwned) *");
  mkdirSync(cwd);
  expect((await run([program, ...SHELL_TEXTS], { cwd })).stdout.split("\0")).toEqual([...SHELL_TEXTS, ""]);
  const env = Object.fromEntries(SHELL_TEXTS.map((text, index) => [`V${index}`, text]));
  expect(variablesIn((await run(["env", "-0"], { env, cwd })).stdout)).toMatchObject(env);
  expect(readdirSync(cwd)).toEqual([]);
});

test("variables that mean something to a shell reach the task, and steer nothing before it", async () => {
  const { run } = await openAgent();
  const env = { IFS: "x", CDPATH: "/tmp", ENV: "/nowhere", PATH: "/nowhere", fairlot_stop: "1", OLDPWD: "/a" };
  const { state, stdout } = await run(["/usr/bin/env", "-0"], { env });
  expect([state, variablesIn(stdout)]).toMatchObject(["TASK_FINISHED", env]);
});

test("variables that a shell keeps for itself reach the task too", async () => {
  const { run } = await openAgent();
  const env = { OPTIND: "a b", UID: "1234", PPID: "-i", RANDOM: "4", LINENO: "x=y", SHELLOPTS: "$(false)", PLAIN: "1" };
  const { state, stdout } = await run(["env", "-0"], { env });
  expect([state, variablesIn(stdout)]).toMatchObject(["TASK_FINISHED", env]);
  expect(stdout).not.toContain("FAIRLOT_ENV_");
  expect((await run([fakeProgram("a=b", 'echo "$1"'), "false"], { env: { RANDOM: "4" } })).stdout).toBe("false\n");
});

test("no id leads out of the workDir, or to another task's files", async () => {
  const outer = scratch();
  const { agent, run, workDir } = await openAgent({ workDir: join(outer, "work") });
  const ids = ["../x", "../../x", "..", ".", "/", "a\nb", "a_b", "-rf", "$(touch pwned)", "a\0b", "x".repeat(5000)];
  for (const id of ids) {
    const { task, stdout } = await run('printf %s "$FAIRLOT_TASK_ID"', { id });
    expect([dirname(dirname(task.sandboxPath)), stdout]).toEqual([join(workDir, "tasks"), id.replace("\0", "")]);
  }
  await agent.close();
  expect([readdirSync(outer), readdirSync(join(workDir, "tasks")).length]).toEqual([["work"], ids.length]);
  const found = (await openAgent({ workDir })).agent.tasks();
  expect(found.map(({ id }) => id).sort()).toEqual(ids.sort());
});

test("the agent's environment is inherited, but for Fairlot's own variables and its GPUs", async () => {
  for (const name of ["SOME_TOKEN", "FAIRLOT_TOKEN", "CUDA_VISIBLE_DEVICES", "TZ"]) stubEnv(name, "UTC");
  const seenWith = async (options) => {
    const { stdout } = await (await openAgent(options)).run(["env", "-0"], { env: { OWN: "1" } });
    const seen = variablesIn(stdout);
    expect(
      Object.keys(seen)
        .filter((name) => /^fairlot/i.test(name))
        .sort(),
    ).toEqual(["FAIRLOT_SANDBOX", "FAIRLOT_TASK_ID"]);
    return [seen.SOME_TOKEN, seen.TZ, seen.OWN, seen.CUDA_VISIBLE_DEVICES, seen.PATH];
  };
  expect(await seenWith({})).toEqual(["UTC", "UTC", "1", "", process.env.PATH]);
  expect(await seenWith({ inheritEnv: false })).toEqual([undefined, "UTC", "1", "", process.env.PATH]);
});

test("many tasks at once each get their own exit code", async () => {
  const { run } = await openAgent();
  const codes = Array.from({ length: 100 }, (_, index) => index);
  const results = await Promise.all(codes.map((code) => run(`exit ${code}`)));
  expect(results.map(({ exitCode }) => exitCode)).toEqual(codes);
});
