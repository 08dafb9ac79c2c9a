import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("main.js", import.meta.url));

/** In a process of its own, whose heap holds nothing else. */
function soak(engine, mode, earlyCalls, calls) {
  const flags = ["--engine", engine, "--mode", mode, "--early-calls", earlyCalls, "--calls", calls, "--json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...flags], { encoding: "utf8" });
  expect(stderr).toBe("");
  return { status, ...JSON.parse(stdout) };
}

test.each([
  ["allocator", "worker"],
  ["scheduler", "thread"],
])("a short soak of the %s in mode %s ends with about the memory that it had early on", (engine, mode) => {
  const { early, late, counts } = soak(engine, mode, 150_000, 400_000);
  expect(Object.keys(counts).filter((name) => counts[name] < 100)).toEqual([]);
  // The kernel's cache of recent bundles takes a million calls to fill, so this allows more than a full run does.
  expect(late.kernelLive - early.kernelLive).toBeLessThan(350_000);
  expect(late.heap - early.heap).toBeLessThan(1_500_000);
});

test("a soak fails if memory has grown, as it has since an engine was new", () => {
  expect(soak("scheduler", "thread", 1, 60_000)).toMatchObject({
    status: 1,
    grown: expect.arrayContaining(["kernelLive"]),
  });
});
