import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { SMALL, cleanUp, startServer } from "../support/service.js";

const agent = { resources: "cpus:2;mem:1024;gpus:0;licences:1" };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const matching = (...patterns) => ({ constraints: [patterns.map((matches) => ({ attribute: "rack", matches }))] });
afterAll(cleanUp);

describe("a job", () => {
  let server;
  beforeAll(async () => void (server = await startServer({ args: ["--no-agent"] })));
  const post = (spec) => server.request("POST", "/v1/jobs", { command: ["true"], resources: SMALL, ...spec });

  it.each([
    ["Unicode classes", matching("\\pL".repeat(3000))],
    ["Unicode classes in one class", matching(`[${"\\p{Lu}".repeat(1000)}]`)],
    ["Unicode classes after a named class", matching(`[[:alpha:]${"\\PL".repeat(1000)}]`)],
    ["folded ranges", matching(`(?i)${"[B-\\x{1e942}]".repeat(700)}`)],
    ["folded ranges of plain characters", matching(`(?si:[${"B-\u{1e942}".repeat(700)}])`)],
    ["repeats", matching("x{1000}".repeat(90))],
    ["long folded classes", matching(`(?i)[${"\\W".repeat(4000)}]`)],
    ["repeats of repeats", matching("(?:(abcdefgh){1,30}){30,}")],
    ["a repeat behind flags", matching(`(${"ab".repeat(40)})(?i){1000}`)],
    ["many patterns", matching(...times(1000, (n) => `\\pL${n}`))],
  ])("is refused for %s", async (_, spec) => {
    const { status, body } = await post(spec);
    expect([status, body.error.message]).toEqual([413, expect.stringMatching(/more than 5000 steps/)]);
  });

  it("may have everyday patterns", async () => {
    const hosts = times(200, (n) => `node-${n}`).join("|");
    const uuid = "GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
    expect((await post(matching(hosts, uuid, "(?i)[a-z]+100.*", "\\pL{1,16}", "(?i)[а-я]+"))).status).toBe(201);
  });

  it.each([
    ["empty constraints", { constraints: [times(300_000, () => ({}))] }, 413, /50000 values/],
    ["empty groups", { constraints: times(300_000, () => []) }, 413, /50000 values/],
    ["numbers as its command", { command: times(300_000, () => 1) }, 413, /50000 values/],
    ["fewer empty constraints", { constraints: [times(49_000, () => ({}))] }, 400, /attribute: is missing/],
    ["33 resources", { resources: times(33, (n) => `r${n}:1`).join(";") }, 413, /32 different resources, not 33/],
  ])("is refused with the cause for %s", async (_, spec, status, message) => {
    expect(await post(spec)).toMatchObject({ status, body: { error: { message: expect.stringMatching(message) } } });
  });
});

describe.each(["embedded", ...(hasEtcd ? ["etcd"] : [])])("with the %s store", (kind) => {
  let leader;
  let server;
  beforeAll(async () => {
    const etcd = kind === "etcd" ? await startEtcd() : undefined;
    const args = etcd ? ["--etcd", etcd.urls.join()] : [];
    leader = await startServer({ config: { agent }, args: [...args, "--agent"] });
    server = etcd ? await startServer({ args }) : leader;
    await server.ended((await server.submit()).id);
    return etcd?.close;
  });

  it("a huge job leaves the queue tree to be read", async () => {
    await server.submit({ resources: "cpus:0.5;mem:9000000000000", count: 100_000 });
    await expect
      .poll(async () => (await server.get("/v1/queues")).pending, { timeout: 60_000 })
      .toEqual({ cpus: 50_000, mem: 9_007_199_254_740 });
  });

  it("invented names swell neither the metrics nor the tree", async () => {
    const invent = async (round) => {
      const jobs = times(20, (job) => [
        { resources: times(30, (n) => `r${round}-${job}-${n}-${"x".repeat(500)}:1`).join(";") },
        { partition: `p${round}-${job}` },
      ]);
      await Promise.all(jobs.flat().map(server.submit));
      await leader.ended((await leader.submit()).id);
      return (await leader.get("/metrics")).split("\n").filter((line) => line.startsWith("fairlot_queue"));
    };
    const lines = await invent(0);
    expect(await invent(1)).toHaveLength(lines.length);
    expect(lines.join()).toContain('resource="licences"');
    const { pending, maximum } = await server.get("/v1/queues");
    expect(Object.keys(pending).filter((name) => name.startsWith("r"))).toHaveLength(16);
    expect(maximum).toMatchObject({ cpus: 2, licences: 1 });
  });
});
