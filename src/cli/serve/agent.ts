import { joinCluster } from "../../runtime/cluster/create.js";
import type { Closeable } from "../../runtime/cluster/store/store.js";
import { FairlotError } from "../../engine/errors.js";
import { readServiceConfig } from "../../runtime/config/service-config.js";
import { type Log, openLog, warningsTo } from "../../runtime/service/log.js";
import { watchHealth } from "../../runtime/service/store-watch.js";
import { prepareWorkDir } from "../../runtime/service/work-dir.js";
import { runUntilStopped } from "./lifetime.js";
import { agentOptionsOf, trustedEtcdOptionsOf, type SharedFlags, workDirOf } from "./options.js";

export interface AgentFlags extends SharedFlags {
  id?: string;
  resources?: string;
}

export async function agentCommand(flags: AgentFlags): Promise<void> {
  const log = openLog();
  await runUntilStopped(
    () => join(flags, log),
    () => log.warn({ code: "NEEDS_RESTART" }, "an agent reloads nothing; restart it, and its tasks go on"),
    log,
  );
}

async function join(flags: AgentFlags, log: Log): Promise<Closeable> {
  const config = flags.config === undefined ? undefined : await readServiceConfig(flags.config);
  const etcd = await trustedEtcdOptionsOf(flags, config, log);
  if (!etcd) throw new FairlotError("INVALID_ARGUMENT", "an agent needs --etcd URLS, or etcd in its --config");
  const [workDir, agent] = [workDirOf(flags, config), agentOptionsOf(flags, config)];
  prepareWorkDir(workDir, log);
  const keepFinishedSeconds = config?.options.keepFinishedSeconds;
  const joined = await joinCluster({ etcd, agent, keepFinishedSeconds, onWarning: warningsTo(log) }, workDir);
  const unwatch = watchHealth(joined.store, log);
  const { id, resources, isolation } = joined.info;
  log.info(
    { agentId: id, resources: String(resources), isolation: isolation.mode, runAs: agent.runAs, workDir },
    "joined",
  );
  return { close: () => (unwatch(), joined.close()) };
}
