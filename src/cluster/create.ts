import { chmodSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startAgent } from "../agent/start.js";
import { OpenCluster } from "./cluster.js";
import { Controller } from "./control/controller.js";
import { checkClusterOptions } from "./options.js";
import { Runner } from "./runner.js";
import { EmbeddedStore } from "./store/embedded.js";
import type { Cluster, ClusterOptions } from "./types.js";

/** A scheduler, this machine's agent, and the loop between them. It goes on with the jobs in its `workDir`. */
export async function createCluster(options?: ClusterOptions): Promise<Cluster> {
  const settings = checkClusterOptions(options);
  const workDir = resolve(settings.workDir ?? temporaryWorkDir());
  const opened: { close(): Promise<void> }[] = [];
  const kept = <Part extends (typeof opened)[number]>(part: Part): Part => (opened.push(part), part);
  const shutDown = async (): Promise<void> => {
    for (const part of opened.splice(0).reverse()) await part.close();
  };
  try {
    const store = kept(new EmbeddedStore(workDir));
    if (settings.agent) {
      const agent = kept(await startAgent({ workDir, ...settings.agent }));
      kept(await Runner.start(store, agent, settings.warn));
    }
    const controller = kept(await Controller.start(store, settings));
    return await OpenCluster.open(workDir, { settings, store, controller, shutDown });
  } catch (error) {
    await shutDown();
    throw error;
  }
}

/** Others may pass through, since tasks may run as another user. What is in it is private. */
export function temporaryWorkDir(): string {
  const path = mkdtempSync(join(tmpdir(), "fairlot-"));
  chmodSync(path, 0o711);
  return path;
}
