import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { findHierarchies } from "../agent/cgroups/hierarchies.js";
import { startAgentIn } from "../agent/start.js";
import type { AgentInfo } from "../agent/types.js";
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { messageOf } from "../../system/failures.js";
import { bootId } from "../../system/proc.js";
import { Opened } from "../opened.js";
import { OpenCluster } from "./cluster.js";
import { Controller } from "./control/controller.js";
import { bindAgent, identityOf } from "./identity.js";
import { checkNoneLeftBehind } from "./left-behind.js";
import { Membership } from "./membership.js";
import { type ClusterSettings, checkClusterOptions } from "./options.js";
import { keys } from "./records.js";
import type { RunnerAgent } from "./runner.js";
import { offerSettings } from "./shared-settings.js";
import type { Closeable, Store } from "./store/store.js";
import type { Cluster, ClusterOptions } from "./types.js";

/** A scheduler, this machine's agent, and the loop between them. It goes on with the jobs in its `workDir`, or in etcd. */
export function createCluster(options?: ClusterOptions): Promise<Cluster> {
  return openCluster(options);
}

/** A service is started again, and its manager does not wait for tasks' grace periods. */
type Settings = ClusterSettings & { isService: boolean };

/** @internal */
export async function openCluster(options?: ClusterOptions, { isService = false } = {}): Promise<OpenCluster> {
  const settings = { ...checkClusterOptions(options), isService };
  const workDir = resolve(settings.workDir ?? temporaryWorkDir());
  try {
    return await Opened.guard((opened) => assemble(settings, workDir, opened));
  } catch (error) {
    if (settings.workDir === undefined) rmSync(workDir, { recursive: true, force: true });
    throw error;
  }
}

async function assemble(settings: Settings, workDir: string, opened: Opened): Promise<OpenCluster> {
  if (settings.etcd) await checkNoneLeftBehind(workDir);
  const store = opened.keep(await openStore(settings, workDir, ""));
  const worker = settings.agent && (await startWorker(settings, workDir, opened));
  const identity = await identityOf(store);
  if (worker) bindAgent(store, identity, worker);
  if (settings.etcd && settings.policy) await offerSettings(store, settings.policy, settings.warn);
  const policy = settings.etcd ? undefined : settings.policy;
  let controller: Controller | undefined;
  const parts = { settings: { ...settings, policy }, store, ownAgentId: worker?.agent.info.id, shutDown: opened.close };
  const cluster = new OpenCluster(workDir, { ...parts, metrics: () => controller?.metrics() });
  if (policy) await cluster.apply(policy);
  if (worker) opened.keep(await Membership.start(store, worker, settings.warn));
  const campaign = store.campaign(`${hostname()}:${process.pid}`, async (writer) => {
    const started = (controller = await Controller.start(store, writer, settings));
    return { close: () => ((controller = undefined), started.close()) };
  });
  opened.keep(await campaign);
  return cluster;
}

/** @internal An agent alone, which runs what the cluster in etcd assigns to it. Closing it leaves its tasks running. */
export async function joinCluster(
  options: Pick<ClusterOptions, "agent" | "keepFinishedSeconds" | "onWarning"> & Required<Pick<ClusterOptions, "etcd">>,
  workDir: string,
): Promise<Closeable & { info: AgentInfo; store: Store }> {
  const settings = { ...checkClusterOptions(options), isService: true };
  await checkNoneLeftBehind(workDir);
  return Opened.guard(async (opened) => {
    const worker = await startWorker(settings, resolve(workDir), opened);
    const { info } = worker.agent;
    const store = opened.keep(await openStore(settings, workDir, keys.work(info.id)));
    bindAgent(store, await identityOf(store), worker);
    opened.keep(await Membership.start(store, worker, settings.warn));
    return { info, store, close: opened.close };
  });
}

/** Each store's libraries are loaded only if it is used. */
async function openStore({ etcd, warn }: ClusterSettings, workDir: string, scope: string): Promise<Store> {
  if (etcd) return (await import("./store/etcd/store.js")).EtcdStore.open(etcd, scope, warn);
  return new (await import("./store/embedded.js")).EmbeddedStore(workDir);
}

async function startWorker(settings: Settings, workDir: string, opened: Opened): Promise<RunnerAgent> {
  const agent = await startAgentIn(findHierarchies, { workDir, ...settings.agent });
  opened.keep({ close: () => (settings.isService ? agent.leave() : agent.close()) });
  // Since its directory is locked, an earlier process with this holder is dead. The rest is for cloned disks,
  // whose machines may even have the same name.
  const holder = settings.etcd && `${agent.identity}@${hostname()}/${bootId()}`;
  return {
    agent,
    tasks: agent.tasks(),
    holder,
    channel: settings.etcd,
    workDir: resolve(settings.agent?.workDir ?? workDir),
    cgroupName: agent.identity,
  };
}

/** Others may pass through, since tasks may run as another user. What is in it is private. */
export function temporaryWorkDir(): string {
  try {
    const path = mkdtempSync(join(tmpdir(), "fairlot-"));
    chmodSync(path, 0o711);
    return path;
  } catch (cause) {
    const message = `cannot make a directory in ${show(tmpdir())}: ${messageOf(cause)}; mend TMPDIR, or give a workDir`;
    throw new FairlotError("STORAGE_FAILED", message, { cause });
  }
}
