import { afterEach, expect, test } from "vitest";
import { cleanUp, until } from "../support/service.js";
import { failure, localService } from "./remote-support.js";
import { rowsIn } from "./session.js";

afterEach(cleanUp);

const WHOLE = { resources: "cpus:4;mem:64", command: ["sleep", "600"] };

test("jobs, why and a dry run tell when a job starts, or why that is not known", async () => {
  const { server, ok, json, fairlot } = await localService();
  await server.submit({ id: "first", ...WHOLE, estimateSeconds: "200d" });
  await until(async () => (await server.job("first")).startedAt);
  expect(await ok("submit", "--dry-run", "true")).toBe(
    "Queue default would accept the job. Nothing was submitted.\nBy the estimates, it would start in 200d00h on node.\n",
  );
  await server.submit({ id: "second", ...WHOLE });
  await server.submit({ id: "third", ...WHOLE });
  await until(async () => (await server.get("/v1/jobs?forecast=true")).jobs[1].startsAt);
  const [titles, , ...rows] = rowsIn(await ok("jobs"));
  expect(rows.map((row) => row[titles.indexOf("starts")])).toEqual(["-", "in 200d00h", "-"]);
  expect(await ok("why", "second")).toMatch(/\nBy the estimates, it starts in 200d00h on node\.\n$/);
  expect(await ok("why", "third")).toMatch(/\nNo start can be foreseen: what runs in its way has no estimate/);
  expect(await ok("submit", "--dry-run", "--cpus", "9", "true")).toMatch(/foreseen:\n {2}- the job can never fit/);
  expect(await json("submit", "--dry-run", "--json", "--hold", "true")).toMatchObject({
    ...{ queue: "root.default", existed: false },
    forecast: { reasons: [{ code: "JOB_HELD" }] },
  });
  expect(await fairlot("submit", "--dry-run", "--queue", "none", "true")).toEqual(failure(/"none" does not name/));
  expect((await fairlot("submit", "--dry-run", "--wait", "true")).stderr).toMatch(/cannot be used with/);
  expect((await server.get("/v1/jobs")).total).toBe(3);
});

test("a dry run is refused just as its submission is", async () => {
  const queues = {
    default: { maxTimeoutSeconds: 60, defaultTimeoutSeconds: 60 },
    ...{ closed: { members: ["bob"] }, stopped: { stopped: true }, full: { maxApplications: 1 } },
  };
  const { server } = await localService({ queues });
  const ann = await server.as("ann");
  const taken = { id: "taken", queue: "full", hold: true };
  await ann.submit(taken);
  const answerTo = async (path, fields) => {
    const { status, body } = await ann.request("POST", path, {
      command: ["true"],
      resources: "cpus:0.1;mem:64",
      ...fields,
    });
    return { status, body };
  };
  const flaws = [
    ...["closed", "stopped", "full", "none"].map((queue) => ({ queue })),
    ...[{ user: "bob" }, { priority: 5 }, { timeoutSeconds: 61 }, { graceSeconds: 999 }, { id: "taken" }],
    ...[{ after: ["none"] }, { resources: "mem:0;cpus:1" }, { cwd: "here" }, { unknown: 1 }],
  ];
  for (const flaw of flaws) {
    const refusal = await answerTo("/v1/jobs/dry-run", flaw);
    expect(refusal.status, JSON.stringify(flaw)).toBeGreaterThanOrEqual(400);
    expect(refusal).toEqual(await answerTo("/v1/jobs", flaw));
  }
  expect(await answerTo("/v1/jobs/dry-run", taken)).toMatchObject({ status: 200, body: { existed: true } });
});
