import { createCluster } from "fairlot/cluster";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { setUp } from "../support/clusters.js";
import { cleanUp, SMALL, startServer } from "../support/service.js";

const queues = {
  open: {},
  lab: {
    members: ["ann", "007"],
    maxUserPriority: 5,
    maxTimeoutSeconds: 3600,
    queues: { own: {}, guests: { members: "*" }, short: { defaultTimeoutSeconds: 0.2, members: ["bob"] } },
  },
};
let server, users;

beforeAll(async () => {
  server = await startServer({ config: { queues } });
  users = { admin: server, ann: await server.as("ann"), bob: await server.as("bob"), "007": await server.as("007") };
});
afterAll(cleanUp);

const submit = (user, fields) =>
  users[user].request("POST", "/v1/jobs", { command: ["true"], resources: SMALL, ...fields });

test.each([
  ["ann", { queue: "own" }],
  ["007", { queue: "lab.own" }],
  ["bob", { queue: "guests" }],
  ["bob", { queue: "open", priority: -3 }],
  ["ann", { queue: "own", priority: 5, timeoutSeconds: 3600, graceSeconds: 300 }],
  ["admin", { queue: "own", priority: 1000, graceSeconds: 1000, user: "bob" }],
])("%s may submit %j", async (user, fields) => {
  expect((await submit(user, fields)).status).toBe(201);
});

test.each([
  ["bob", { queue: "own" }, 403, '"bob" is not among the members of queue "root.lab.own"'],
  ["ann", { queue: "root.lab.short" }, 403, '"ann" is not among the members'],
  ["ann", { queue: "own", priority: 6 }, 403, "a priority above 5"],
  ["ann", { queue: "open", priority: 1 }, 403, "a priority above 0"],
  ["ann", { queue: "open", graceSeconds: "6m" }, 403, "more than 300 s of grace"],
  ["admin", { queue: "guests", timeoutSeconds: 3601 }, 400, 'at most 3600 in queue "root.lab.guests"'],
  ["ann", { queue: "nowhere" }, 400, "does not name one queue"],
])("%s may not submit %j", async (user, fields, status, words) => {
  const answer = await submit(user, { id: "refused", ...fields });
  expect(answer).toMatchObject({ status, body: { error: { message: expect.stringContaining(words) } } });
  expect((await server.request("GET", "/v1/jobs/refused")).status).toBe(404);
});

describe("a job that states no timeout", () => {
  test.each(["defaultTimeoutSeconds", "maxTimeoutSeconds"])("ends at its queue's %s", async (field) => {
    const { open, script } = setUp();
    const cluster = await open({ queues: { q: { [field]: 0.2 } } });
    const { tasks } = await (await cluster.submit(script("sleep 600"))).finished;
    expect(tasks[0].reason).toBe("REASON_TIMEOUT");
  });

  test("is the same job when it is submitted again under another default", async () => {
    const { open, script } = setUp();
    const cluster = await open({ queues: { q: { defaultTimeoutSeconds: 100 } } });
    const job = await cluster.submit(script("true", { id: "same" }));
    await cluster.configure({ queues: { q: { defaultTimeoutSeconds: 200 } } });
    expect(await cluster.submit(script("true", { id: "same" }))).toBe(job);
    const stated = cluster.submit(script("true", { id: "same", timeoutSeconds: 100 }));
    await expect(stated).rejects.toMatchObject({ code: "DUPLICATE_ID" });
  });
});

test("a bad rule is refused with its path", async () => {
  const opening = createCluster({ agent: false, queues: { a: { queues: { b: { members: ["ann", 7] } } } } });
  await expect(opening).rejects.toMatchObject({ path: ["queues", "a", "queues", "b", "members", 1] });
});
