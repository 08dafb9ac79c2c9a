import { existsSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sampleForever } from "../../dist/runtime/agent/perf/sampler.js";
import { findProgram } from "../../dist/system/programs.js";
import {
  cgroupOf,
  fakeProgram,
  linesOf,
  openAgent,
  read,
  scratch,
  stubEnv,
  testWith,
  until,
} from "../support/agents.js";

const BUSY = "echo $$; while :; do :; done";
const OFTEN = { perfIntervalSeconds: 0.3, perfDurationSeconds: 0.2 };
const withPerf = testWith("perf", "perfProgram");

function putOnPath(script) {
  const folder = dirname(fakeProgram("perf", `here=$(dirname "$0")\n${script}`));
  stubEnv("PATH", `${folder}:${process.env.PATH}`);
  return folder;
}

withPerf("software events are counted for each task by itself", async () => {
  const { start, warnings } = await openAgent({ perfEvents: ["task-clock", "context-switches"], ...OFTEN });
  const [busy, idle] = [await start(BUSY, { resources: "cpus:0.2" }), await start(["sleep", "600"])];
  await until(() => busy.usage().perf?.counts.task_clock > 0 && idle.usage().perf?.counts.task_clock === 0);
  expect(busy.usage().perf).toEqual({
    startedAt: expect.any(Number),
    durationSeconds: 0.2,
    counts: { task_clock: expect.any(Number), context_switches: expect.any(Number) },
  });
  expect((await busy.kill()).usage.perf).toBeDefined();
  expect(warnings).toEqual([]);
});

withPerf("a failed sample keeps the last, warns once, and does not stop the next", async () => {
  const folder = putOnPath(`if [ -e "$here/broken" ]; then echo >>"$here/failures"; echo no luck >&2; exit 1; fi
    exec ${findProgram("perf")} "$@"`);
  const { start, warnings } = await openAgent({ perfEvents: ["task-clock"], ...OFTEN });
  const task = await start(["sleep", "600"]);
  await until(() => task.usage().perf);
  writeFileSync(join(folder, "broken"), "");
  await until(() => read(join(folder, "failures")).length >= 3);
  const { startedAt } = task.usage().perf;
  rmSync(join(folder, "broken"));
  await until(() => task.usage().perf.startedAt > startedAt);
  expect(warnings).toEqual([{ code: "PERF_SAMPLE_FAILED", message: expect.stringContaining("no luck") }]);
});

test("a sample that fails because a task is ending is not reported", async () => {
  const folder = putOnPath('echo >>"$here/runs"; exit 1');
  const [warnings, stop] = [[], new AbortController()];
  // As a supervisor is until its cgroups are gone: still listed, but with no name for perf.
  const ending = { perfName: "a" };
  const running = () => {
    if (ending.perfName === undefined && read(join(folder, "runs")) !== "") stop.abort();
    queueMicrotask(() => (ending.perfName = undefined));
    return [ending];
  };
  const settings = { events: ["task-clock"], intervalSeconds: 0.01, durationSeconds: 0.01 };
  await sampleForever(settings, running, (warning) => warnings.push(warning), stop.signal);
  expect(warnings).toEqual([]);
});

withPerf("an unknown event is refused at the start", async () => {
  await expect(openAgent({ perfEvents: ["no-such-event"] })).rejects.toMatchObject({ code: "PERF_UNAVAILABLE" });
});

testWith("perf")("without events, each task has a cgroup of its own, and perf is never run", async () => {
  const folder = putOnPath('touch "$here/ran"');
  const { start } = await openAgent({ perfIntervalSeconds: 0.01 });
  for (const task of [await start("sleep 0.2; echo $$; exec sleep 600"), await start(BUSY)]) {
    const [pid] = await linesOf(task);
    expect(basename(cgroupOf(pid, "perf_event").path)).toBe(basename(dirname(task.sandboxPath)));
    expect((await task.kill()).usage).not.toHaveProperty("perf");
  }
  expect(existsSync(join(folder, "ran"))).toBe(false);
});

testWith("perf")("perf need not be installed, unless there are events", async () => {
  stubEnv("PATH", scratch());
  const { agent, run, warnings } = await openAgent({ perfEvents: [] });
  expect((await run(["/bin/sh", "-c", ":"])).state).toBe("TASK_FINISHED");
  expect([agent.info.isolation.enforced.includes("perf"), warnings]).toEqual([true, []]);
  await expect(openAgent({ perfEvents: ["task-clock"] })).rejects.toThrow("perf is not installed");
});

test("events need cgroups, and a perf that knows them", async () => {
  putOnPath('echo "perf version $FAKE_VERSION"');
  const options = { perfEvents: ["task-clock"], isolation: "none" };
  stubEnv("FAKE_VERSION", "6.1.0");
  await expect(openAgent(options)).rejects.toThrow('needs a cgroup for each task, but isolation is "none"');
  stubEnv("FAKE_VERSION", "2.6.32");
  await expect(openAgent(options)).rejects.toThrow("too old");
});
