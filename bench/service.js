import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createCluster } from "fairlot/cluster";
import { Connection } from "../dist/runtime/cluster/store/etcd/connection.js";
import { MOST_OPERATIONS } from "../dist/runtime/cluster/store/etcd/limits.js";
import { checkEtcdOptions } from "../dist/runtime/cluster/store/etcd/options.js";
import { hasEtcd, startEtcd } from "../test/support/etcd.js";
import { inLanes } from "./timing.js";

const AGENTS = 1000;
const JOBS = 20_000;
const JOBS_AT_ONCE = 2000;
const SINGLE_JOBS = 300;
const BATCHES = 1000;
const JOB = { command: ["true"], resources: "cpus:1;mem:64" };

const now = () => performance.timeOrigin + performance.now();

async function perSecond(count, action) {
  const start = now();
  await action();
  return (1000 * count) / (now() - start);
}

/** Full transactions of values as large as a task's record, four at a time, which nobody watches. */
async function etcdWritesPerSecond(urls) {
  const connection = new Connection(checkEtcdOptions({ urls, prefix: "/raw/" }));
  const value = "x".repeat(400);
  const write = (batch) => {
    const keys = Array.from({ length: MOST_OPERATIONS }, (_, index) => `${batch}/${index}`);
    return connection.send("KV.Txn", { success: keys.map((key) => connection.operationOf({ key, value })) });
  };
  return perSecond(BATCHES * MOST_OPERATIONS, () => inLanes(4, BATCHES, write)).finally(() => connection.close());
}

/** Returns the milliseconds from the call of `submit` to the start on an agent. */
async function runOne(cluster) {
  const start = now();
  const { state, tasks } = await (await cluster.submit(JOB)).finished;
  if (state !== "JOB_FINISHED" || tasks[0].attempt !== 1) throw new Error(`${state} at attempt ${tasks[0].attempt}`);
  return tasks[0].startedAt - start;
}

/** This process is a server that does not lead, until the leader is gone. */
async function measureService(scale, end) {
  const agents = Math.round(AGENTS * scale);
  const etcd = await startEtcd();
  const children = [];
  const start = async (role, ...rest) => {
    const child = fork(new URL("service-process.js", import.meta.url), [role, etcd.urls.join(), ...rest]);
    children.push(child);
    await Promise.race([once(child, "message"), once(child, "exit").then(() => Promise.reject(`${role} has died`))]);
    return child;
  };
  let cluster;
  try {
    const raw = await etcdWritesPerSecond(etcd.urls);
    const leader = await start("server");
    await start("agents", String(agents));
    cluster = await createCluster({ etcd: etcd.urls, agent: false });
    while (cluster.agents().length < agents) await sleep(100);

    const rate = await perSecond(JOBS, () => inLanes(JOBS_AT_ONCE, JOBS, () => runOne(cluster)));
    const latencies = [];
    while (latencies.length < SINGLE_JOBS) latencies.push(await runOne(cluster));
    latencies.sort((a, b) => a - b);
    const endedAt = now();
    leader.kill(end);
    await once(leader, "exit");
    const failover = now() - endedAt + (await runOne(cluster));
    return {
      ...{ agents, "etcd writes /s": raw, "jobs /s": rate },
      ...{ "start p50 ms": latencies[SINGLE_JOBS >> 1], "start p99 ms": latencies[Math.floor(SINGLE_JOBS * 0.99)] },
      "failover ms": failover,
    };
  } finally {
    await cluster?.close();
    if (cluster) rmSync(cluster.workDir, { recursive: true });
    for (const child of children) child.kill("SIGKILL");
    await etcd.close();
  }
}

const withEtcd = (end) => (scale) => (hasEtcd ? measureService(scale, end) : { skipped: "it needs etcd and etcdctl" });

export const serviceBenchmarks = { "leader-killed": withEtcd("SIGKILL"), "leader-stopped": withEtcd("SIGTERM") };
