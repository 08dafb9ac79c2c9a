import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFile, scratchFolder } from "../files/scratch.js";
import { ROOT, fairlot, node } from "./run.js";

function bench(policy, agents, roles, ...flags) {
  const size = ["--agents", `${agents}`, "--roles", `${roles}`];
  const { status, stdout, stderr } = fairlot("bench", "--policy", policy, ...size, "--json", ...flags);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

describe.each(["offers", "queues"])("the policy %s", (policy) => {
  test("decides alike for the same seed, and otherwise for another", () => {
    const [first, again, other] = ["7", "7", "8"].map((seed) => bench(policy, 2500, 30, "--seed", seed));
    expect(again).toMatchObject({ decisions: first.decisions, fingerprint: first.fingerprint });
    expect(other.fingerprint).not.toBe(first.fingerprint);
  });

  test("fills the cluster, and has every figure", () => {
    const { policy: named, fingerprint, ...figures } = bench(policy, 500, 30);
    expect([named, fingerprint]).toEqual([policy, expect.stringMatching(/^[0-9a-f]{16}$/)]);
    expect(figures).toMatchObject({ agents: 500, roles: 30, seed: 1, fullCycles: 5, changes: 101 });
    expect(figures.decisions).toBeGreaterThanOrEqual(policy === "offers" ? 500 : 1000);
    for (const name of ["loadMs", "fullCycleMs", "changeCycleMs", "decisionsPerSecond", "peakMemoryMiB"])
      expect(figures[name], name).toBeGreaterThan(0);
  });

  test.each([1, 300])("works on one agent with %i roles", (roles) => {
    expect(bench(policy, 1, roles).decisions).toBeGreaterThan(0);
  });
});

test("says what ran where, and how far its runs spread", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const figures = bench("queues", 20, 3);
  expect(figures).toMatchObject({ version, machine: { node: process.versions.node, cores: availableParallelism() } });
  for (const [median, [least, most]] of [
    [figures.fullCycleMs, figures.fullCycleRangeMs],
    [figures.changeCycleMs, figures.changeCycleRangeMs],
    [figures.decisionsPerSecond, figures.decisionsPerSecondRange],
  ])
    expect([least > 0, least <= median, median <= most]).toEqual([true, true, true]);

  const { stdout } = fairlot("bench", "--agents", "20", "--policy", "queues");
  expect(stdout).toContain(`Fairlot ${version} on Node ${process.versions.node}, ${process.platform}`);
  expect(stdout).toMatch(/full cycle .* m?s to .* m?s /);
  expect(stdout).toContain("\nfairlot bench --policy queues --agents 20 --roles 100 --seed 1\n");
});

test.each([
  ["--agents", "0", "from 1 to 1000000"],
  ["--agents", "1000001", "from 1 to 1000000"],
  ["--roles", "many", "from 1 to 100000"],
  ["--seed", "1.5", "a whole number"],
  ["--policy", "drf", "offers, queues"],
])("refuses %s %s", (flag, value, expected) => {
  const { status, stdout, stderr } = fairlot("bench", flag, value);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain(flag);
  expect(stderr).toContain(expected);
});

test("the published files alone can run it, and write a report", () => {
  const folder = scratchFolder();
  const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const name of [...files.filter((each) => !each.startsWith("!")), "package.json"])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const installed = (...args) => node([join(folder, "dist/cli/main.js"), ...args]);

  expect(installed("bench", "--agents", "1,000").stdout).toMatch(
    /^Policy offers: 1,000 agents and 100 roles.*load.*full cycle.*one change.*decisions a second.*peak memory/s,
  );
  const trace = scratchFile("trace.csv", "submit,duration,cpus\n0,10,1\n");
  const flags = ["--agents", "examples/machines.csv", "--report", join(folder, "report.html")];
  expect(installed("simulate", "--trace", trace, ...flags)).toMatchObject({ status: 0, stderr: "" });
});
