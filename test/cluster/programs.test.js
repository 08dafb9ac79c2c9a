import { describe, expect, it } from "vitest";
import { allRun, setUp, until } from "../support/clusters.js";
import { hasEtcd } from "../support/etcd.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

const DATA = "x".repeat(100_000);

/** Counts the bytes that are written from now on, and keeps the keys that stand. */
function watch({ store }) {
  const seen = { bytes: 0, keys: new Set() };
  store.follow("work/", (changes) => {
    for (const { key, value } of changes) {
      seen.bytes += JSON.stringify(value ?? "").length;
      seen.keys[value === undefined ? "delete" : "add"](key);
    }
  });
  return seen;
}

describe("a job's program", () => {
  it("is written once for all its tasks, also over a restart, and removed at its end", async () => {
    const { open, script, signal, lines } = setUp();
    const first = await open();
    const job = await first.submit(script('await go; echo "${#DATA}" >>ran', { id: "j", count: 40, env: { DATA } }));
    await until(() => job.tasks.filter(({ state }) => state === "TASK_RUNNING").length === 4);
    await first.close();
    const second = await open();
    const seen = watch(second);
    signal("go");
    expect((await second.job("j").finished).state).toBe("JOB_FINISHED");
    expect(lines("ran")).toEqual(Array(40).fill("100000"));
    expect(seen.bytes).toBeLessThan(2 * DATA.length);
    await until(() => seen.keys.size === 0);
  });

  it("costs little with 6,000 variables and 100,000 tasks, of which thousands are placed at once", async () => {
    const { open } = setUp({ agent: { resources: "cpus:5;mem:1000000;gpus:0" } });
    const cluster = await open();
    const seen = watch(cluster);
    const env = Object.fromEntries(Array.from({ length: 6000 }, (_, index) => [`V${index}`, "1"]));
    const job = await cluster.submit({ command: ["true"], resources: "cpus:0.001;mem:64", count: 100_000, env });
    await until(() => seen.keys.size > 5000);
    expect(seen.bytes / seen.keys.size).toBeLessThan(1000);
    expect((await job.kill()).state).toBe("JOB_KILLED");
  });

  it.skipIf(!hasEtcd)("reaches each agent through etcd", async (context) => {
    const { open, script, signal, lines } = await setUpOnEtcd(context);
    const [leader] = [await open({ id: "a" }), await open({ id: "b" })];
    const seen = watch(leader);
    const job = await leader.submit(script('await go; echo "${#DATA}" >>ran', { count: 8, env: { DATA } }));
    await allRun(job);
    signal("go");
    await job.finished;
    expect(lines("ran")).toEqual(Array(8).fill("100000"));
    expect(seen.bytes).toBeLessThan(3 * DATA.length);
  });
});

describe("a job of the greatest size", () => {
  const variables = (prefix, length) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [prefix + index.toString(36), ""]));

  it.for([
    ["many variables", { env: variables("_", 13_200) }],
    ["many variables that a shell keeps for itself", { env: variables("BASH", 10_100) }],
    ["one long variable", { env: { A: "x".repeat(130_900) } }],
    ["one long argument", { command: ["true", "x".repeat(130_900)] }],
    ["many arguments", { command: ["true", ...Array(43_600).fill("")] }],
  ])("runs with %s", async ([, fields]) => {
    const job = await (await setUp().open()).submit({ command: ["true"], resources: "cpus:1", ...fields });
    const { state, message } = await job.finished;
    expect([state, message]).toEqual(["JOB_FINISHED", undefined]);
  });
});
