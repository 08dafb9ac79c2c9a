import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startAgent } from "fairlot/agent";
import { createCluster } from "fairlot/cluster";
import { inLanes, measure } from "./timing.js";

const TASKS = 2000;
const AT_ONCE = 8;
const RUNS = 3;
const TASK = { command: ["true"], resources: "cpus:1;mem:64" };
const MACHINE = `cpus:${AT_ONCE};mem:${64 * AT_ONCE}`;

function expectWell({ state, message }) {
  if (!state.endsWith("_FINISHED")) throw new Error(`${state}: ${message}`);
}

async function tasksPerSecond(scale) {
  const count = Math.round(TASKS * scale);
  const folder = mkdtempSync(join(tmpdir(), "fairlot-bench-"));
  const workDir = () => mkdtempSync(join(folder, "run-"));
  const rate = async (create, run) => (1000 * count) / (await measure(create, (made) => () => run(made), RUNS)).ms;
  const throughCluster = (isolation) =>
    rate(
      () => createCluster({ workDir: workDir(), agent: { isolation, resources: MACHINE } }),
      (cluster) =>
        Promise.all(Array.from({ length: count }, async () => expectWell(await (await cluster.submit(TASK)).finished))),
    );
  try {
    const bare = await rate(Object, () =>
      inLanes(AT_ONCE, count, () => once(spawn("true", { stdio: "ignore" }), "exit")),
    );
    const withCgroups = await throughCluster("cgroups");
    return {
      "spawn /s": bare,
      "cluster /s": withCgroups,
      "of spawn": withCgroups / bare,
      "cluster, no cgroups /s": await throughCluster("none"),
      "agent alone /s": await rate(
        () => startAgent({ workDir: workDir(), isolation: "cgroups", resources: MACHINE }),
        (agent) =>
          inLanes(AT_ONCE, count, async (n) =>
            expectWell(await (await agent.launch({ id: `t${n}`, ...TASK })).finished),
          ),
      ),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const hostBenchmarks = {
  tasks: (scale) =>
    tasksPerSecond(scale).catch((error) => {
      if (error.code !== "ISOLATION_UNAVAILABLE") throw error;
      return { skipped: error.message };
    }),
};
