import { expect } from "vitest";
import { startServer } from "../support/service.js";
import { session } from "./session.js";

export const AGENT = { id: "node", resources: "cpus:4;mem:8GiB;gpus:0", graceSeconds: 1 };
/** Nothing of the environment of the tests may lead a command to another service. */
const NO_SERVICE = { FAIRLOT_SERVER: "", FAIRLOT_TOKEN: "" };

/** A shell in which $FAIRLOT_WORK_DIR is that directory. */
export function shellAt(workDir) {
  const shell = session();
  const start = (args, env, argv) =>
    shell.start(args, { argv, env: { ...NO_SERVICE, FAIRLOT_WORK_DIR: workDir, ...env } });
  const fairlot = (...args) => start(args).ended;
  async function ok(...args) {
    const { status, stdout, stderr } = await fairlot(...args);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  return { ...shell, start, fairlot, ok, json: async (...args) => JSON.parse(await ok(...args)) };
}

export async function localService(config = {}, options = {}) {
  const server = await startServer({ config: { agent: AGENT, ...config }, ...options });
  return { server, ...shellAt(server.workDir) };
}

export function failure(message) {
  return { status: 1, stdout: "", stderr: expect.stringMatching(message) };
}
