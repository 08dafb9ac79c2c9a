import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAIN, ROOT } from "./run.js";
import { rowsIn, session, until } from "./session.js";

const AGENT = 'agent: { resources: "cpus:4;mem:1GiB;gpus:0" }';
const job = (id, script, more = "") => `{ id: ${id}, resources: "cpus:1", command: [sh, -c, '${script}'], ${more} }`;
const fileOf = (jobs, settings = "") => `${AGENT}\n${settings}\njobs:\n${jobs.map((each) => `  - ${each}\n`).join("")}`;
const sessionWith = (...args) => session({ "jobs.yaml": fileOf(...args) });
const statesIn = (stdout) => Object.fromEntries(JSON.parse(stdout).jobs.map(({ id, state }) => [id, state]));
const progressIn = (stderr) => stderr.split("\n").filter((line) => !/^$|^warning: |^output goes to /.test(line));

/** An orphan may stay a zombie where process 1 does not wait for it. */
function isAlive(pid) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());
}

test("the example runs, and its teams start by their shares", async () => {
  const { status, stdout, stderr } = await session().fairlot("run", join(ROOT, "examples/jobs.yaml"));
  expect(status).toBe(0);
  const progress = progressIn(stderr);
  const first = ["report", "sweep[0]", "sweep[1]", "tutorial[0]"].map((name) => `started ${name}`);
  expect(
    progress
      .filter((line) => line.startsWith("started"))
      .slice(0, 4)
      .sort(),
  ).toEqual(first);
  expect(progress).toHaveLength(16);
  expect(stderr).toMatch(/^failed report after .*: it exited with 1$[^]*^finished report \(attempt 2\) after /m);
  const rows = rowsIn(stdout);
  expect(rows[6].slice(0, 4)).toEqual(["report", "prod", "finished", "exit 0, attempt 2"]);
  const [, workDir] = /is in (.*)/.exec(stdout);
  expect(readFileSync(join(workDir, rows[5][6], "stdout"), "utf8")).toBe("trial 3 of 4 at rate 0.10\n");
  expect(stdout).toMatch(/\n3 jobs in .*: 3 finished\.\n$/);
});

test.each([
  ["true", 0, "1 finished, 2 skipped"],
  ["false", 1, "2 finished, 1 failed"],
])("jobs that are skipped are no failure (%s)", async (script, status, counts) => {
  const jobs = [job("a", script), job("mend", "true", "afterFailure: [a]"), job("tell", "true", "after: [mend]")];
  const result = await sessionWith(jobs).fairlot("run", "jobs.yaml");
  expect(result).toMatchObject({ status, stdout: expect.stringContaining(`: ${counts}.\n`) });
  expect(result.stderr.match(/^skipped mend: .*"a" to fail/gm)?.length).toBe(status === 0 ? 1 : undefined);
});

test("all jobs are queued before the first is placed", async () => {
  const whole = (id, priority) => job(id, `echo ${id} >>order`, `priority: ${priority}`).replace("cpus:1", "cpus:4");
  const { fairlot, read } = sessionWith([whole("low", 1), whole("middle", 2), whole("high", 3)]);
  await fairlot("run", "jobs.yaml");
  expect(read("order")).toBe("high\nmiddle\nlow\n");
});

test("arguments and variables arrive as written, in the directory of the command", async () => {
  const { fairlot, folder, path, write } = session();
  for (const name of ["files", "sub"]) mkdirSync(path(name));
  write(
    "files/jobs.yaml",
    fileOf([
      `{ resources: "cpus:1", command: [echo, 007, 1.10, True, 1e3, "$HOME; *"] }`,
      job("env", "echo $A $B; pwd", "env: { A: 0x10, B: false }"),
      job("moved", "pwd", "cwd: sub"),
    ]),
  );
  const { jobs } = JSON.parse((await fairlot("run", "files/jobs.yaml", "--json")).stdout);
  expect(jobs.map(({ id, tasks }) => [id, readFileSync(tasks[0].stdoutPath, "utf8")])).toEqual([
    ["job-1", "007 1.10 True 1e3 $HOME; *\n"],
    ["env", `0x10 false\n${folder}\n`],
    ["moved", `${path("sub")}\n`],
  ]);
});

test("failures give status 1, their reasons and the end of stderr, as text", async () => {
  const { status, stdout, stderr } = await sessionWith([
    job('"a\\e[2J"', 'seq 5000 >&2; printf "\\033[31mred\\n" >&2; exit 3'),
    job("slow", "sleep 600", "timeoutSeconds: 0.1"),
    '{ id: absent, resources: "cpus:1", command: [no-such-program] }',
    job("fine", "true"),
  ]).fairlot("run", "jobs.yaml");
  expect(status).toBe(1);
  expect(
    rowsIn(stdout)
      .slice(2)
      .map(([id, , state, result]) => [id, state, result]),
  ).toEqual([
    ["a\\u001b[2J", "failed", "exit 3"],
    ["slow", "failed", "time limit"],
    ["absent", "failed", "cannot be run"],
    ["fine", "finished", "exit 0"],
  ]);
  expect(stdout).toMatch(
    /failed: it exited with 3\n {2}the end of .*stderr:\n {4}4992\n[^]* {4}5000\n {4}\\u001b\[31mred\n/,
  );
  expect(stdout + stderr).not.toContain("\u001b");
});

test("a large job shows its failed tasks, and counts the rest", async () => {
  const { stdout } = await sessionWith([job("many", "test $FAIRLOT_RANK != 20", "count: 25")]).fairlot(
    "run",
    "jobs.yaml",
  );
  expect(
    rowsIn(stdout)
      .slice(-2)
      .map((row) => row.slice(0, 3)),
  ).toEqual([
    ["many[20]", "default", "failed"],
    ["many: 15 more", "default", "finished"],
  ]);
});

test("a warning is one plain line", async () => {
  const queues = "queues: { default: { maximum: { gpu: 1 } } }";
  const { stderr } = await sessionWith([job("a", "true")], queues).fairlot("run", "jobs.yaml");
  expect(stderr.match(/^.*"gpu".*$/gm)).toEqual([expect.stringMatching(/^warning: the options name the resource/)]);
});

describe("a job that cannot start fails, and the next one runs", () => {
  test.each([
    ["too large", 'resources: "cpus:5"', /can never fit: it needs cpus:5/],
    ["no GPU", 'resources: "gpus:1"', /can never fit: it needs gpus:1/],
    ["too large a gang", 'resources: "cpus:1", count: 5, gang: true', /gang of 5/],
    ["an absent partition", 'resources: "cpus:1", partition: far', /no agents in partition "far"/],
    ["constraints", 'resources: "cpus:1", constraints: [{ attribute: rack, equals: 1 }]', /constraints/],
    ["a port that is not offered", 'resources: "cpus:1;ports:[80-80]"', /ports/],
  ])("%s", async (_, fields, message) => {
    const jobs = [`{ id: stuck, command: [true], ${fields} }`, job("next", "true")];
    const { fairlot } = sessionWith(jobs, "queues: { default: { maxActiveApplications: 1 } }");
    const { status, stdout, stderr } = await fairlot("run", "jobs.yaml", "--json");
    expect({ status, ...statesIn(stdout) }).toEqual({ status: 1, stuck: "JOB_FAILED", next: "JOB_FINISHED" });
    expect(JSON.parse(stdout).jobs[0].message).toMatch(message);
    expect(stderr).toMatch(/^failed stuck/m);
  });

  test("also where its queue admits nothing", async () => {
    const { fairlot } = sessionWith([job("a", "true")], "queues: { default: { maxActiveApplications: 0 } }");
    expect((await fairlot("run", "jobs.yaml")).stdout).toMatch(/^a failed: .*limit of 0 active/m);
  });
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s stops the jobs with their grace period, and leaves nothing", async (signal, status) => {
  const { start, written, read, write } = sessionWith([
    job(
      "polite",
      'trap "until test -e go; do sleep 0.05; done; echo saved >saved; exit" TERM; sleep 600 & echo $! >polite; wait',
      "graceSeconds: 60",
    ),
    job("deaf", 'trap "" TERM; sleep 600 & echo $! >deaf; wait', "graceSeconds: 0.1"),
    job("waiting", "true").replace("cpus:1", "cpus:4"),
  ]);
  const { child, output, ended } = start(["run", "jobs.yaml", "--work-dir", "work"]);
  const pids = [await written("polite"), await written("deaf")];
  const cgroups = JSON.parse(read("work/run-1/agent.json"))
    .layouts.flat()
    .map(({ path }) => path);
  expect(pids.filter(isAlive)).toEqual(pids);
  process.kill(-child.pid, signal);
  await until(() => expect(output.stderr).toContain(`${signal}: stopping`));
  // A closing terminal sends SIGHUP twice, and only Ctrl-C shortens the grace period.
  child.kill("SIGHUP");
  write("go", "");

  const result = await ended;
  expect(result.status).toBe(status);
  expect(
    rowsIn(result.stdout)
      .slice(2)
      .map((row) => row[3]),
  ).toEqual(["stopped", "stopped", "not started"]);
  expect(result.stdout).toMatch(new RegExp(`Stopped by ${signal}\\. 3 jobs in .*: 3 killed`));
  expect(read("saved")).toBe("saved\n");
  expect([...pids.filter(isAlive), ...cgroups.filter(existsSync)]).toEqual([]);
});

test("a further Ctrl-C ends the grace period", async () => {
  const { start, written } = sessionWith([job("deaf", 'trap "" TERM; echo $$ >pid; sleep 600', "graceSeconds: 600")]);
  const { child, output, ended } = start(["run", "jobs.yaml", "--json"]);
  const pid = await written("pid");
  // One that follows the first at once is taken for its echo.
  await until(() => {
    if (isAlive(pid)) child.kill("SIGINT");
    expect(output.stdout).not.toBe("");
  });
  const [{ state, tasks }] = JSON.parse((await ended).stdout).jobs;
  expect([state, tasks[0].exitCode, isAlive(pid)]).toEqual(["JOB_KILLED", 137, false]);
});

const HAS_SCRIPT = /util-linux/.test(spawnSync("script", ["--version"], { encoding: "utf8" }).stdout ?? "");

test.skipIf(!HAS_SCRIPT)("a terminal gets one redrawn line, and its Ctrl-C stops the run", async () => {
  const { start } = sessionWith([job("a", "sleep 600", "count: 5")]);
  const argv = ["script", "-qec", 'exec "$NODE" "$MAIN" run jobs.yaml', "/dev/null"];
  const { child, output, ended } = start([], {
    argv,
    env: { NODE: process.execPath, MAIN, TERM: "xterm", SHELL: "/bin/sh" },
  });
  await until(() => expect(output.stdout).toContain("] 4 running, 1 pending"));
  child.stdin.write("\u0003");
  const { status, stdout } = await ended;
  expect(status).toBe(130);
  expect(stdout).toContain("5 killed\r\u001b[K| job");
  expect(stdout).not.toContain("started a");
});

test.skipIf(!HAS_SCRIPT)("a terminal that goes away stops the run, with status 129", async () => {
  const { start, written } = sessionWith([job("a", "echo $$ >pid; sleep 600")]);
  // The shell outlives the terminal to record the status, and passes the signal on as a login shell does.
  const line = `"$NODE" "$MAIN" run jobs.yaml & trap "kill -HUP $!" HUP; wait; wait $!; echo $? >status`;
  const { child } = start([], {
    argv: ["script", "-qec", line, "/dev/null"],
    env: { NODE: process.execPath, MAIN, SHELL: "/bin/sh" },
  });
  const pid = await written("pid");
  child.kill("SIGKILL");
  expect(await written("status")).toBe("129");
  expect(isAlive(pid)).toBe(false);
});

describe("with the same --work-dir", () => {
  const ARGS = ["run", "jobs.yaml", "--work-dir", "work", "--json"];
  const WAITS = job("waits", "echo $$ >>pid; until test -e go; do sleep 0.05; done", "timeoutSeconds: 100");

  async function cutOff({ start, written }) {
    const { child, output, ended } = start(ARGS);
    await written("pid");
    await until(() => expect(output.stderr).toContain("finished once"));
    child.kill("SIGKILL");
    await ended;
  }

  test("each run runs all jobs, and keeps its own output", async () => {
    const { fairlot, path, read } = sessionWith([job("a", "echo ran >>log")]);
    const runs = [await fairlot(...ARGS), await fairlot(...ARGS)].map(({ stdout }) => JSON.parse(stdout));
    expect(runs.map(({ workDir }) => workDir)).toEqual([path("work/run-1"), path("work/run-2")]);
    expect(existsSync(runs[0].jobs[0].tasks[0].stdoutPath)).toBe(true);
    expect(read("log")).toBe("ran\nran\n");
  });

  test("a second run at once is refused", async () => {
    const { start, fairlot, written, write } = sessionWith([WAITS]);
    const { ended } = start(ARGS);
    await written("pid");
    expect(await fairlot(...ARGS)).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^error: another run /),
    });
    write("go", "");
    expect((await ended).status).toBe(0);
  });

  test("a run that was cut off is taken up", async () => {
    const here = sessionWith([job("once", "echo ran >>log"), WAITS]);
    await cutOff(here);
    const { output, ended } = here.start(ARGS);
    await until(() => expect(output.stderr).toContain("started waits"));
    here.write("go", "");
    expect(statesIn((await ended).stdout)).toEqual({ once: "JOB_FINISHED", waits: "JOB_FINISHED" });
    expect(here.read("log") + here.read("pid")).toMatch(/^ran\n\d+\n$/);
  });

  test("a run in a temporary directory names it at the start, and can be taken up there", async () => {
    const { start, fairlot, written, write, read } = sessionWith([WAITS]);
    const { child, output, ended } = start(["run", "jobs.yaml"]);
    await written("pid");
    child.kill("SIGKILL");
    await ended;
    write("go", "");
    const [, folder] = /^output goes to (.*)/m.exec(output.stderr);
    const { status, stdout } = await fairlot("run", "jobs.yaml", "--work-dir", dirname(folder), "--json");
    expect([status, JSON.parse(stdout).workDir, read("pid")]).toEqual([0, folder, expect.stringMatching(/^\d+\n$/)]);
  });

  test("the old output of a run that was cut off stays", async () => {
    const here = sessionWith([
      job("once", "true"),
      job("deaf", 'trap "" TERM; echo $$ >pid; sleep 600', "graceSeconds: 0.5"),
    ]);
    await cutOff(here);
    const tasks = here.path("work/run-1/tasks");
    const journal = join(
      tasks,
      readdirSync(tasks).find((name) => name.startsWith("once")),
      "journal",
    );
    writeFileSync(journal, readFileSync(journal, "utf8").replace(/"finishedAt":\d+/, '"finishedAt":1'));
    here.write("jobs.yaml", fileOf([job("other", "true")]));
    await here.fairlot(...ARGS);
    expect(existsSync(journal)).toBe(true);
  });

  test("another user can pass through a run's folder, whatever the umask", async () => {
    const { start, path } = sessionWith([job("a", "true")]);
    await start([], { argv: ["sh", "-c", 'umask 077; exec "$@"', "sh", process.execPath, MAIN, ...ARGS] }).ended;
    expect(statSync(path("work/run-1")).mode & 0o777).toBe(0o711);
  });

  test("its tasks are stopped if the jobs have changed", async () => {
    const here = sessionWith([job("once", "true"), WAITS]);
    await cutOff(here);
    here.write("jobs.yaml", fileOf([job("waits", "true")]));
    const { stdout, stderr } = await here.fairlot(...ARGS);
    expect(stderr).toMatch(/^stopping 1 task of .*run-1/m);
    expect(statesIn(stdout)).toEqual({ waits: "JOB_FINISHED" });
    expect(isAlive(here.read("pid").trim())).toBe(false);
  });
});
