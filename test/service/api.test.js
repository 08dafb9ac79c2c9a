import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as api from "../../dist/runtime/service/api.js";
import { cleanUp, clientOf, SMALL, startServer, until } from "../support/service.js";

const NEVER = "cpus:1000";
const queues = { default: {}, eng: { queues: { ml: {}, web: {} } } };
let server, ann, bob;

beforeAll(async () => {
  server = await startServer({ config: { queues, agent: { id: "node/1", resources: "cpus:4;mem:4096;gpus:0" } } });
  [ann, bob] = [await server.as("ann"), await server.as("bob")];
});
afterAll(cleanUp);

const refusal = (status, code, message) => ({
  status,
  body: { error: { code, message: expect.stringContaining(message) } },
});
const running = (id) => until(async () => (await server.job(id)).tasks[0].state === "TASK_RUNNING");
/** A field that a schema lacks would be dropped by it. */
const expectShape = (schema, value) => expect(schema.parse(value)).toEqual(value);

describe("tokens", () => {
  test("every route but /health needs one, and so does one that is not there", async () => {
    const { paths } = await server.get("/openapi.json");
    const routes = Object.entries(paths).flatMap(([path, verbs]) => Object.keys(verbs).map((verb) => [verb, path]));
    expect(routes.length).toBeGreaterThan(15);
    for (const [verb, path] of [...routes, ["get", "/"], ["get", "/openapi.json"], ["put", "/nothing"]]) {
      const response = await fetch(server.url + path.replace("{id}", "x"), { method: verb.toUpperCase() });
      const expected = path === "/health" ? [200, null] : [401, expect.stringMatching(/^Basic /)];
      expect([path, response.status, response.headers.get("www-authenticate")]).toEqual([path, ...expected]);
    }
  });

  test("a wrong one is refused, also with a right id", async () => {
    for (const token of ["x", `${server.token.slice(0, -4)}AAAA`, `fairlot_${"0".repeat(16)}_${"A".repeat(43)}`]) {
      const answer = await clientOf(server.url, token).request("GET", "/v1/jobs");
      expect(answer).toMatchObject(refusal(401, "UNAUTHENTICATED", "not valid"));
    }
  });

  test("Basic works for reading, and not for a change", async () => {
    const headers = { authorization: `Basic ${btoa(`anyone:${server.token}`)}` };
    expect((await server.fetch("/v1/jobs", { headers })).status).toBe(200);
    expect((await server.fetch("/v1/queues/reload", { method: "POST", headers })).status).toBe(403);
  });

  test("the token is checked before the body has come", async () => {
    const posting = request(`${server.url}/v1/jobs`, { method: "POST", headers: { "content-length": 100 } });
    posting.flushHeaders();
    const [response] = await once(posting, "response");
    posting.destroy();
    expect(response.statusCode).toBe(401);
  });

  test("they are issued, listed without secrets, and revoked", async () => {
    const { status, body } = await server.request("POST", "/v1/tokens", { user: "cy" });
    const { token, ...listed } = body;
    expect([status, listed.user, listed.admin]).toEqual([201, "cy", false]);
    expect((await server.get("/v1/tokens")).tokens).toContainEqual(listed);
    const cy = clientOf(server.url, token);
    expect((await cy.get("/v1/status")).caller).toEqual({ user: "cy", admin: false });
    expect((await server.request("DELETE", `/v1/tokens/${body.id}`)).status).toBe(204);
    expect((await cy.request("GET", "/v1/status")).status).toBe(401);
    expect((await server.request("DELETE", `/v1/tokens/${body.id}`)).status).toBe(404);
    expect((await server.request("POST", "/v1/tokens", { user: "" })).status).toBe(400);
  });

  test.each([
    ["POST", "/v1/tokens"],
    ["GET", "/v1/tokens"],
    ["DELETE", "/v1/tokens/x"],
    ["POST", "/v1/queues/reload"],
    ["PUT", "/v1/agents/x/drain"],
    ["DELETE", "/v1/agents/x/drain"],
    ["DELETE", "/v1/agents/x"],
  ])("%s %s is for administrators", async (method, path) => {
    expect(await ann.request(method, path)).toMatchObject(refusal(403, "FORBIDDEN", "administrator"));
  });

  test("a job is its user's", async () => {
    const spec = { command: ["sleep", "600"], resources: SMALL, env: { KEY: "hunter2" } };
    expect(await bob.request("POST", "/v1/jobs", { ...spec, user: "ann" })).toMatchObject(
      refusal(403, "FORBIDDEN", '"bob"'),
    );
    const { id, user } = await ann.submit(spec);
    expect(user).toBe("ann");
    expect((await bob.request("POST", `/v1/jobs/${id}/kill`)).status).toBe(403);
    expect((await bob.request("GET", `/v1/jobs/${id}/logs`)).status).toBe(403);
    expect((await bob.request("POST", "/v1/jobs", { ...spec, id })).status).toBe(409);
    expect(JSON.stringify([await bob.job(id), await bob.get("/v1/jobs")])).not.toContain("sleep");
    expect((await server.job(id)).command).toEqual(spec.command);
    expect(JSON.stringify(await ann.job(id))).not.toContain("hunter2");
    expect((await ann.request("POST", `/v1/jobs/${id}/kill`)).status).toBe(202);
    expect((await ann.ended(id)).state).toBe("JOB_KILLED");
    expect((await server.submit({ user: "ann" })).user).toBe("ann");
  });
});

describe("submitting", () => {
  test("a job runs, and the answers have the shapes that are described", async () => {
    const { id } = await server.submit({ command: ["sh", "-c", "exit $FAIRLOT_RANK"], count: 2, retries: 1 });
    const job = await server.ended(id);
    expect(job).toMatchObject({ state: "JOB_FAILED", taskStates: { TASK_FINISHED: 1, TASK_FAILED: 1 } });
    expect(job.tasks[1].earlier).toHaveLength(1);
    expectShape(api.job, job);
    expectShape(api.jobList, await server.get("/v1/jobs"));
    expectShape(api.status, await server.get("/v1/status"));
    expectShape(api.queueNode, await server.get("/v1/queues"));
    expectShape(api.agentList, await server.get("/v1/agents"));
  });

  test("repeats make one job, also when they overlap", async () => {
    const spec = { id: "once", command: ["true"], resources: SMALL };
    const post = async (body) => (await server.request("POST", "/v1/jobs", body)).status;
    expect((await Promise.all([spec, spec, spec, spec].map(post))).sort()).toEqual([200, 200, 200, 201]);
    await server.ended("once");
    expect([await post(spec), await post({ ...spec, count: 2 })]).toEqual([200, 409]);
    expect(server.logs().filter(({ msg, jobId }) => msg === "job submitted" && jobId === "once")).toHaveLength(1);
  });

  test.each(["a/b?c#d%2F", "<b>é\n", "語".repeat(256), "__proto__", "../x"])("odd id %# works in paths", async (id) => {
    await server.submit({ id, command: ["echo", "hi"] });
    expect((await server.ended(id)).id).toBe(id);
    expect(await server.output(id)).toBe("hi\n");
  });

  test.each([
    [{ id: "." }, "INVALID_ARGUMENT", "URL's path"],
    [{ id: ".." }, "INVALID_ARGUMENT", "URL's path"],
    [{ comand: ["x"] }, "INVALID_ARGUMENT", "comand: unknown key"],
    [{ command: "ls -l" }, "INVALID_ARGUMENT", "command: expected a list"],
    [{ count: 0 }, "INVALID_ARGUMENT", "count"],
    [{ cwd: "here" }, "INVALID_ARGUMENT", "absolute"],
    [{ resources: undefined }, "INVALID_ARGUMENT", "needs resources"],
    [{ resources: "cpus:-1" }, "INVALID_RESOURCES", "cpus"],
    [{ queue: "nowhere" }, "UNKNOWN_QUEUE", "nowhere"],
  ])("%j is refused", async (fields, code, message) => {
    const answer = await server.request("POST", "/v1/jobs", { command: ["true"], resources: SMALL, ...fields });
    expect(answer).toMatchObject(refusal(400, code, message));
  });

  test.each([
    ["{", "not JSON"],
    [Buffer.of(0x22, 0xff, 0x22), "UTF-8"],
    ["", "is missing"],
    ["[]", "expected a mapping"],
  ])("the body %j is refused", async (body, message) => {
    const response = await server.fetch("/v1/jobs", { method: "POST", body });
    expect({ status: response.status, body: await response.json() }).toMatchObject(
      refusal(400, "INVALID_ARGUMENT", message),
    );
  });

  test.each([
    [200_000, "a job may have 131072 bytes"],
    [8_000_000, "body may have 1048576 bytes"],
  ])("%i bytes are too many", async (bytes, message) => {
    const answer = await server.request("POST", "/v1/jobs", { command: ["x".repeat(bytes)], resources: SMALL });
    expect(answer).toMatchObject(refusal(413, "LIMIT_EXCEEDED", message));
  });
});

describe("reading", () => {
  test("lists are newest first, filtered and paged", async () => {
    const jobs = { l1: "ml", l2: "web", l3: "default", l4: "ml" };
    for (const [id, queue] of Object.entries(jobs))
      await server.submit({ id, queue, user: "lister", resources: NEVER });
    await server.call("POST", "/v1/jobs/l2/kill");
    await server.ended("l2");
    const list = async (query) => {
      const { jobs, total } = await server.get(`/v1/jobs?user=lister&${query}`);
      return `${jobs.map(({ id }) => id)} of ${total}`;
    };
    expect(await list("state=&queue=")).toBe("l4,l3,l2,l1 of 4");
    expect(await list("limit=2&offset=1")).toBe("l3,l2 of 4");
    expect(await list("limit=3&offset=3")).toBe("l1 of 4");
    expect(await list("offset=9")).toBe(" of 4");
    expect(await list("state=killed,failed")).toBe("l2 of 1");
    expect(await list("queue=eng&state=pending")).toBe("l4,l1 of 2");
    for (const queue of ["ml", "eng.ml", "root.eng.ml"]) expect(await list(`queue=${queue}`)).toBe("l4,l1 of 2");
    expect(await list("queue=en")).toBe(" of 0");
  });

  test.each([
    ["/v1/jobs?limit=1001", 400, "from 0 to 1000"],
    ["/v1/jobs?limit=1.5", 400, "whole number"],
    ["/v1/jobs?state=done", 400, "pending"],
    ["/v1/jobs?status=failed", 400, "unknown key"],
    ["/v1/jobs/x?waitSeconds=61", 400, "60"],
    ["/v1/jobs/%zz", 400, "not a valid"],
    ["/v1/jobs/x", 404, 'no job "x"'],
    ["/v1/jobs/x/why", 404, 'no job "x"'],
    [`/v1/jobs/${"x".repeat(3000)}`, 404, "no job"],
    ["/v2", 404, "no such route"],
  ])("bad path %# is refused", async (path, status, message) => {
    expect(await server.request("GET", path)).toMatchObject(refusal(status, expect.any(String), message));
  });

  test("a job that cannot start says why, and a wait for it ends when the time is up", async () => {
    const { id } = await server.submit({ resources: NEVER, count: 100_000 });
    const why = await server.get(`/v1/jobs/${id}/why`);
    expectShape(api.why, why);
    expect(why.reasons[0].code).toMatch(/^NEVER_FITS/);
    const waited = await server.get(`/v1/jobs/${id}?waitSeconds=0.1`);
    expect([waited.state, waited.taskStates]).toEqual(["JOB_PENDING", { TASK_PENDING: 100_000 }]);
    await server.call("POST", `/v1/jobs/${id}/kill`);
    expect((await server.ended(id)).taskStates).toEqual({ TASK_KILLED: 100_000 });
  });

  test("output comes byte for byte, and never as a page", async () => {
    const script = "printf '<html>\\377'; head -c 700000 /dev/zero; printf end; echo oops >&2";
    const { id } = await server.submit({ command: ["sh", "-c", script] });
    await server.ended(id);
    const response = await server.fetch(`/v1/jobs/${id}/logs`);
    const expected = Buffer.concat([Buffer.from("<html>\xff", "latin1"), Buffer.alloc(700_000), Buffer.from("end")]);
    expect(Buffer.from(await response.arrayBuffer()).equals(expected)).toBe(true);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "text/plain; charset=utf-8",
      "x-content-type-options": "nosniff",
    });
    expect([await server.output(id, "?tailBytes=3"), await server.output(id, "?stream=stderr")]).toEqual([
      "end",
      "oops\n",
    ]);
    for (const [query, offset, text] of [
      ["tailBytes=2", "700008", "nd"],
      ["tailBytes=2&follow=true", "700008", "nd"],
      ["offset=700007", "700007", "end"],
      ["offset=800000&follow=true", "800000", ""],
    ]) {
      const { headers, body } = await server.request("GET", `/v1/jobs/${id}/logs?${query}`);
      expect([headers.get("fairlot-attempt"), headers.get("fairlot-offset"), body]).toEqual(["1", offset, text]);
    }
    for (const bad of ["task=1", "offset=-1", "offset=1&tailBytes=1"]) {
      expect((await server.request("GET", `/v1/jobs/${id}/logs?${bad}`)).status).toBe(400);
    }
  });

  test("a follower gets output as it comes, until the task ends", async () => {
    const { id } = await server.submit({ command: ["sh", "-c", "echo first; exec sleep 600"] });
    const reader = (await server.fetch(`/v1/jobs/${id}/logs?follow=true`)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe("first\n");
    await server.call("POST", `/v1/jobs/${id}/kill`);
    expect((await reader.read()).done).toBe(true);
  });
});

test("a drained agent keeps its tasks, and is given no more", async () => {
  const path = "/v1/agents/node%2F1/drain";
  const old = await server.submit({ command: ["sleep", "600"] });
  await running(old.id);
  expect(await server.call("PUT", path)).toMatchObject({ state: "draining", used: { cpus: 0.1, mem: 64 } });
  const { id } = await server.submit({});
  expect((await server.get(`/v1/jobs/${id}/why`)).reasons).not.toEqual([]);
  expect((await server.call("DELETE", path)).state).toBe("ready");
  expect((await server.ended(id)).state).toBe("JOB_FINISHED");
  expect(await server.request("PUT", "/v1/agents/x/drain")).toMatchObject(refusal(404, "UNKNOWN_AGENT", '"x"'));
});

test("the log has who did what, and no secret", async () => {
  const { id } = await ann.submit({ command: ["sleep", "601"], env: { KEY: "hunter2" } });
  await server.request("DELETE", `/v1/tokens/${bob.token}`);
  await server.call("POST", `/v1/jobs/${id}/kill`);
  const lines = () => server.logs().filter(({ jobId }) => jobId === id);
  await until(() => lines().length === 3);
  expect(lines()).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ level: "info", msg: "job submitted", by: "ann", queue: "root.default" }),
      expect.objectContaining({ msg: "kill requested", by: "admin" }),
      expect.objectContaining({ msg: "job ended", state: "JOB_KILLED" }),
    ]),
  );
  expect(server.logs().map(({ msg }) => msg)).toEqual(expect.arrayContaining(["leader elected", "token issued"]));
  expect(server.logs()).toHaveLength(server.stderr.split("\n").length - 1);
  for (const secret of [server.token, ann.token, bob.token, "hunter2"]) expect(server.stderr).not.toContain(secret);
});
