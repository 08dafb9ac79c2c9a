// The other processes of the service's benchmark: `server URLS` or `agents URLS COUNT`.
import { rmSync } from "node:fs";
import { Resources } from "fairlot";
import { createCluster } from "fairlot/cluster";
import { keys } from "../dist/runtime/cluster/records.js";
import { Runner } from "../dist/runtime/cluster/runner.js";
import { checkEtcdOptions } from "../dist/runtime/cluster/store/etcd/options.js";
import { EtcdStore } from "../dist/runtime/cluster/store/etcd/store.js";
import { inLanes } from "./timing.js";

const JOINING_AT_ONCE = 20;
const [role, urls, count] = process.argv.slice(2);
const warn = ({ message }) => console.error(`${role}: ${message}`);

/** All but the processes is real: it has its own connection, lease and watch. Its tasks end as they start. */
async function join(id) {
  const isolation = { mode: "none", enforced: [], missing: [] };
  const info = { id, resources: Resources.parse("cpus:8;mem:32GiB"), attributes: {}, gpuDevices: [], isolation };
  const launch = async (spec) => {
    const folder = `/var/lib/fairlot/tasks/${spec.id}`;
    const result = { state: "TASK_FINISHED", exitCode: 0, usage: { wallSeconds: 0 }, finishedAt: Date.now() };
    return {
      ...{ id: spec.id, state: result.state, gpus: [], startedAt: performance.timeOrigin + performance.now() },
      ...{ sandboxPath: `${folder}/sandbox`, stdoutPath: `${folder}/stdout`, stderrPath: `${folder}/stderr` },
      ...{ finished: Promise.resolve(result), kill: async () => result },
    };
  };
  const store = await EtcdStore.open(checkEtcdOptions(urls), keys.work(id), warn);
  await Runner.start(store, { agent: { info, launch, tasks: () => [] }, tasks: [], holder: id }, warn);
}

if (role === "server") {
  const cluster = await createCluster({ etcd: urls, agent: false, onWarning: warn });
  rmSync(cluster.workDir, { recursive: true });
  process.on("SIGTERM", () => cluster.close().then(() => process.exit()));
} else {
  await inLanes(JOINING_AT_ONCE, Number(count), (index) => join(`agent-${index}`));
}
process.on("disconnect", () => process.exit());
process.send("ready");
