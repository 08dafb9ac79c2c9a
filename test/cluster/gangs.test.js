// Picked ports, and what a gang needs to find itself.
import { hostname } from "node:os";
import { describe, expect, it } from "vitest";
import { SMALL, allRun, setUp, statesOf, textOf, until } from "../support/clusters.js";
import { hasEtcd } from "../support/etcd.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

const withPorts = (ranges) => ({ agent: { resources: `cpus:8;mem:1024;gpus:0;ports:[${ranges}]` } });

describe("a number of ports", () => {
  it("is picked among the free ones, beside named ports and over a restart", async () => {
    const { open, script, signal, lines } = setUp(withPorts("100-101,200-202"));
    const first = await open();
    const report = "echo $FAIRLOT_PORT $FAIRLOT_PORTS >> log; await go$FAIRLOT_RANK";
    await Promise.all([
      first.submit(script(report, { id: "picked", count: 3, resources: `${SMALL};ports:2` })),
      first.submit(script("await never", { resources: `${SMALL};ports:[101-101]` })),
    ]);
    await until(() => lines("log").length === 2);
    expect(lines("log").sort()).toEqual(Array(2).fill(expect.stringMatching(/^(\d+) \1,\d+$/)));
    expect(
      lines("log")
        .flatMap((line) => line.split(/[ ,]/).slice(1))
        .sort(),
    ).toEqual(["100", "200", "201", "202"]);
    await first.close();
    const cluster = await open();
    const job = cluster.job("picked");
    const named = await cluster.submit(script("true", { resources: `${SMALL};ports:[200-200]` }));
    expect(await job.explain()).toMatchObject([{ code: "NOT_ENOUGH_FREE", message: "1 agent has too few free ports" }]);
    expect(await named.explain()).not.toEqual([]);
    await named.kill();
    signal("go0");
    await until(() => lines("log").length === 3);
    expect(lines("log").slice(0, 2)).toContain(lines("log")[2]);
  });

  it("keeps a gang waiting whole, and no other job", async () => {
    const { open, script } = setUp(withPorts("100-102"));
    const cluster = await open();
    const spec = (count) => script("true", { count, gang: true, resources: `${SMALL};ports:1` });
    const [large, small] = await Promise.all([3, 2].map((count) => cluster.submit(spec(count))));
    expect((await small.finished).state).toBe("JOB_FINISHED");
    expect(statesOf(large)).toEqual(Array(3).fill("TASK_PENDING"));
  });

  it.each([
    [{ resources: "cpus:1;ports:0.5" }, "ports must be a whole number"],
    [{ resources: "ports:1" }, "more than a number of ports"],
    [{ resources: "cpus:1;fairlot-seat:[0-9]" }, "is reserved"],
    [{ nodes: 2, count: 3 }, "leave count out"],
    [{ nodes: 2, gang: false }, "leave gang out"],
  ])("%j is refused", async (fields, message) => {
    const { open, script } = setUp();
    await expect((await open({ agent: false })).submit(script("true", fields))).rejects.toThrow(message);
  });
});

describe("a gang", () => {
  it("gets the variables of torch.distributed and of torchrun's flags, unless it states them", async () => {
    const { open, script } = setUp(withPorts("100-100"));
    const cluster = await open();
    const names =
      "MASTER_ADDR MASTER_PORT WORLD_SIZE RANK LOCAL_RANK PET_MASTER_ADDR PET_MASTER_PORT PET_NNODES PET_NODE_RANK";
    const outputOf = async (env) => {
      const job = await cluster.submit(script(`echo $${names.replaceAll(" ", " $")}`, { count: 2, gang: true, env }));
      await job.finished;
      return textOf(job.logs({ task: 1 }));
    };
    expect(await outputOf()).toBe(`${hostname()} 100 2 1 0 ${hostname()} 100 2 1\n`);
    expect(await outputOf({ MASTER_ADDR: "head", MASTER_PORT: "7" })).toBe("head 7 2 1 0 head 7 2 1\n");
  });

  it.skipIf(!hasEtcd)("of nodes runs on distinct agents and meets, also under a new leader", async (context) => {
    const shared = { etcd: { leaseSeconds: 10 }, agent: { attributes: { address: "127.0.0.1" } } };
    const { open, script, signal } = await setUpOnEtcd(context, shared);
    const leader = await open();
    const [cluster] = [await open({ id: "a" }), await open({ id: "b" })];
    const agentsOf = ({ tasks }) => tasks.map(({ agentId }) => agentId).sort();
    const first = await cluster.submit(script("await go", { nodes: 2 }));
    const wide = await cluster.submit(script("true", { nodes: 3 }));
    await allRun(first);
    expect(await wide.explain()).toMatchObject([{ code: "NEVER_FITS_CLUSTER", wanted: 3, available: 2 }]);
    await leader.close();
    const meet = `const { MASTER_ADDR: host, MASTER_PORT: port, RANK: rank } = process.env;
      const connect = () => net.connect({ host, port }).on("error", () => setTimeout(connect, 50)).pipe(process.stdout);
      if (rank === "0") net.createServer(function (peer) { peer.end(host); this.close(); }).listen({ host, port });
      else connect();`;
    const second = await cluster.submit({
      command: [process.execPath, "-e", meet],
      resources: "cpus:1;mem:256",
      nodes: 2,
    });
    expect([agentsOf(await second.finished), agentsOf(first)]).toEqual(Array(2).fill(["a", "b"]));
    expect(await textOf(second.logs({ task: 1 }))).toBe("127.0.0.1");
    signal("go");
    expect((await first.finished).state).toBe("JOB_FINISHED");
    await open({ id: "c" });
    expect(agentsOf(await wide.finished)).toEqual(["a", "b", "c"]);
  });
});
