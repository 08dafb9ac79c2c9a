// What a token cannot see or do.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { localService } from "../cli/remote-support.js";
import { cleanUp, clientOf, SMALL, startServer, temporaryFolder, until } from "../support/service.js";

afterEach(cleanUp);

const refusal = (status, message) => ({ status, body: { error: { message: expect.stringMatching(message) } } });

test("why a job failed names its program and folder only to its user and administrators", async () => {
  const server = await startServer();
  const [ann, bob] = [await server.as("ann"), await server.as("bob")];
  for (const spec of [{ command: ["train --key hunter2"], retries: 1 }, { cwd: "/hunter2" }]) {
    const job = await ann.ended((await ann.submit(spec)).id);
    expect([job.message, (await server.job(job.id)).tasks[0].message]).toEqual(
      Array(2).fill(expect.stringContaining("hunter2")),
    );
    const seen = await bob.job(job.id);
    expect(seen).toMatchObject({ state: "JOB_FAILED", tasks: [{ reason: job.tasks[0].reason }] });
    const all = JSON.stringify([seen, await bob.get("/v1/jobs"), await bob.get("/v1/agents")]) + server.stderr;
    expect(all).not.toContain("hunter2");
    expect(JSON.stringify(seen)).not.toContain(server.workDir);
  }
});

test("a read-only token is refused on every route that changes something, even an administrator's", async () => {
  const { server, ok } = await localService();
  const reader = clientOf(server.url, (await ok("token", "create", "eye", "--admin", "--read-only")).trim());
  const { paths } = await reader.get("/openapi.json");
  const routes = Object.entries(paths).flatMap(([path, verbs]) => Object.keys(verbs).map((verb) => [verb, path]));
  const changing = routes.filter(([verb]) => verb !== "get");
  expect(changing.length).toBeGreaterThan(5);
  for (const [verb, path] of changing) {
    expect(await reader.request(verb.toUpperCase(), path.replace(/{\w+}/g, "0"))).toMatchObject(
      refusal(403, /read-only/),
    );
  }
  expect(await reader.get("/metrics")).toContain("fairlot_jobs");
  expect(await ok("token", "list")).toMatch(/eye .*read-only/);
});

test("a token expires, also across a restart", async () => {
  const { server, json } = await localService();
  const [short, long] = [
    await json("token", "create", "ann", "--expires", "1", "--json"),
    await json("token", "create", "ann", "--expires", "30d", "--json"),
  ];
  expect(long.expiresAt - long.createdAt).toBe(30 * 86_400_000);
  expect((await server.request("POST", "/v1/tokens", { user: "ann", expiresInSeconds: 0 })).status).toBe(400);
  await server.stop();
  const { url } = await startServer({ workDir: server.workDir });
  await until(() => Date.now() > short.expiresAt);
  expect(await clientOf(url, short.token).request("GET", "/v1/jobs")).toMatchObject(refusal(401, /expired/));
  expect((await clientOf(url, long.token).request("GET", "/v1/jobs")).status).toBe(200);
});

test("a flood of one token is refused, others are served, and a command waits its turn", async () => {
  const { server, ok } = await localService({}, { args: ["--rate-limit", "1"] });
  const [ann, bob] = [await server.as("ann"), await server.as("bob")];
  const flood = (client) => Promise.all(Array.from({ length: 60 }, () => client.request("GET", "/v1/agents")));
  const refused = (await flood(ann)).filter(({ status }) => status !== 200);
  expect(refused.length).toBeLessThanOrEqual(50);
  expect(refused[0]).toMatchObject({ status: 429, body: { error: { code: "RATE_LIMITED" } } });
  expect(refused[0].headers.get("retry-after")).toBe("1");
  expect((await bob.request("GET", "/v1/agents")).status).toBe(200);
  expect((await flood(server)).filter(({ status }) => status !== 200)).toEqual([]);

  const file = join(temporaryFolder(), "token");
  writeFileSync(file, ann.token);
  await ok("submit", "--token-file", file, "--wait", "--cwd", "/", "true");
});

test("a job without mem gets the command line's default, and cannot ask for none", async () => {
  const server = await startServer({ args: ["--no-agent"] });
  const resourcesOf = async (spec) => (await server.submit(spec)).resources;
  for (const resources of ["cpus:2", { cpus: 2 }]) {
    expect(await resourcesOf({ id: "same", resources })).toBe("cpus:2;mem:1024");
  }
  expect(await resourcesOf({ resources: undefined, gpuShare: 0.5 })).toBe("mem:1024");
  expect(await resourcesOf({})).toBe(SMALL);
  await expect(server.submit({ resources: "cpus:1;mem:0" })).rejects.toThrow("mem must be above 0");
});

test("an administrator whose token expires cannot issue one that lasts longer", async () => {
  const server = await startServer();
  const issue = (client, fields) => client.request("POST", "/v1/tokens", { user: "ann", admin: true, ...fields });
  const guest = clientOf(server.url, (await issue(server, { expiresInSeconds: 3600 })).body.token);
  const asked = [{}, { expiresInSeconds: 3601 }, { expiresInSeconds: 60 }, { admin: false }];
  const answers = await Promise.all(asked.map((fields) => issue(guest, fields)));
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 201, 201]);
});
