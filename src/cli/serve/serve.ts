import { FairlotError } from "../../engine/errors.js";
import { readServiceConfig } from "../../runtime/config/service-config.js";
import { DEFAULT_LISTEN } from "../../runtime/service/home.js";
import { parseEndpoint } from "../../runtime/service/listener.js";
import { type Log, openLog, warningsTo } from "../../runtime/service/log.js";
import { type ServerPlan, startServer } from "../../runtime/service/server.js";
import { runUntilStopped } from "./lifetime.js";
import { agentOptionsOf, trustedEtcdOptionsOf, type SharedFlags, workDirOf } from "./options.js";
import { welcomeTo } from "./welcome.js";

export interface ServeFlags extends SharedFlags {
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  agent?: boolean;
  rateLimit: number;
  socket: boolean;
}

export async function serveCommand(flags: ServeFlags): Promise<void> {
  const log = openLog();
  await runUntilStopped(
    async () => {
      const plan = await planOf(flags, log);
      const server = await startServer(plan, log);
      process.stdout.write(welcomeTo(server, plan.workDir));
      return server;
    },
    ({ reloader }) => reloader.reload({ signal: "SIGHUP" }),
    log,
  );
}

async function planOf(flags: ServeFlags, log: Log): Promise<ServerPlan> {
  const { config: file, tlsCert: certFile, tlsKey: keyFile } = flags;
  if ((certFile === undefined) !== (keyFile === undefined)) {
    throw new FairlotError("INVALID_ARGUMENT", "--tls-cert and --tls-key go together");
  }
  const endpoint = parseEndpoint(flags.listen ?? DEFAULT_LISTEN);
  const config = file === undefined ? undefined : await readServiceConfig(file);
  const settings = await config?.readSettings(warningsTo(log));
  const etcd = await trustedEtcdOptionsOf(flags, config, log);
  const hasAgent = flags.agent ?? (etcd === undefined && config?.options.agent !== false);
  return {
    workDir: workDirOf(flags, config),
    endpoint,
    hasSocket: flags.socket,
    requestsPerSecond: flags.rateLimit,
    isInsecure: flags.insecure ?? false,
    tlsFiles: certFile === undefined || keyFile === undefined ? undefined : { certFile, keyFile },
    cluster: { ...config?.options, ...settings, etcd, agent: hasAgent && agentOptionsOf(flags, config) },
    config: file === undefined || !config ? undefined : { file, options: config.options },
  };
}
