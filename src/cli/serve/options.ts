// A process's options, from its flags, its config, the environment and the defaults, in that order.
import { resolve } from "node:path";
import { checkPath } from "../../runtime/agent/program.js";
import { show } from "../../engine/checks.js";
import { checkEtcdOptions } from "../../runtime/cluster/store/etcd/options.js";
import type { EtcdOptions } from "../../runtime/cluster/types.js";
import { FairlotError } from "../../engine/errors.js";
import type { FileAgentOptions } from "../../runtime/agent/options.js";
import { blame, InputError } from "../../files/input-error.js";
import { isOpenTo, OTHERS, readSecret } from "../../files/secret-file.js";
import type { ServiceConfig } from "../../runtime/config/service-config.js";
import { defaultWorkDir } from "../../runtime/service/home.js";
import { checkPathSafe } from "../../runtime/service/ids.js";
import type { Log } from "../../runtime/service/log.js";

export interface SharedFlags {
  config?: string;
  workDir?: string;
  etcd?: string;
  runAs?: string;
  insecure?: boolean;
}

export function workDirOf(flags: SharedFlags, config: ServiceConfig | undefined): string {
  return resolve(checkPath("--work-dir", flags.workDir ?? config?.options.workDir ?? defaultWorkDir()));
}

/** Tasks get neither root's rights nor the service's environment, unless the operator says so. */
export function agentOptionsOf(
  flags: SharedFlags & { id?: string; resources?: string },
  config: ServiceConfig | undefined,
): FileAgentOptions {
  const stated: FileAgentOptions = config?.options.agent || {};
  const id = flags.id ?? stated.id;
  checkPathSafe("the agent's id", id);
  return {
    ...stated,
    id,
    resources: flags.resources ?? stated.resources,
    runAs: flags.runAs ?? stated.runAs,
    rootSquash: stated.rootSquash ?? true,
    inheritEnv: stated.inheritEnv ?? false,
  };
}

/** Undefined for the embedded store. */
export async function etcdOptionsOf(
  flags: SharedFlags,
  config: ServiceConfig | undefined,
  log: Log,
): Promise<EtcdOptions | undefined> {
  const inherited = process.env.FAIRLOT_ETCD_PASSWORD || undefined;
  // No program that this process starts is to have it.
  delete process.env.FAIRLOT_ETCD_PASSWORD;
  const section = config?.options.etcd;
  const urls = flags.etcd ?? section?.urls;
  if (urls === undefined) {
    if (config && section) throw new InputError(config.placeOf(["etcd", "urls"]), "is missing; give it, or --etcd");
    return undefined;
  }
  const { passwordFile, ...stated } = section ?? {};
  const password = passwordFile === undefined ? (stated.password ?? inherited) : await readSecret(passwordFile, OTHERS);
  if (password !== undefined && stated.user === undefined) {
    throw new FairlotError("INVALID_ARGUMENT", "FAIRLOT_ETCD_PASSWORD is set, but no config names an etcd.user");
  }
  if (config && password === undefined && stated.user !== undefined) {
    throw new InputError(config.placeOf(["etcd", "user"]), "needs a passwordFile, or FAIRLOT_ETCD_PASSWORD");
  }
  const options = { ...stated, urls, password };
  try {
    checkEtcdOptions(options);
  } catch (error) {
    throw config && flags.etcd === undefined ? blame(error, { ...config.placeOf(["etcd"]), path: undefined }) : error;
  }
  if (options.keyFile !== undefined && isOpenTo(options.keyFile, OTHERS)) {
    log.warn({ code: "KEY_EXPOSED" }, `any user, and so any task, can read ${show(options.keyFile)}; chmod 600 it`);
  }
  if (!flags.insecure) checkPasswordIsSafe(options);
  return options;
}

function checkPasswordIsSafe(options: EtcdOptions): void {
  const { login, tls, members } = checkEtcdOptions(options);
  const member = members.find((each) => !/^(?:localhost|127(?:\.\d+){3}|\[::1\]):/i.test(each));
  if (!login || tls || member === undefined) return;
  throw new FairlotError(
    "INVALID_CONFIGURATION",
    `etcd at ${member} is beyond loopback, so without TLS its password travels in the clear. Start it with ` +
      "--cert-file and --key-file, and give its https:// URLs and etcd.caFile in --config. For a trial, pass --insecure",
  );
}

/** As `etcdOptionsOf`, for a process that runs what the store says. */
export async function trustedEtcdOptionsOf(
  flags: SharedFlags,
  config: ServiceConfig | undefined,
  log: Log,
): Promise<EtcdOptions | undefined> {
  const options = await etcdOptionsOf(flags, config, log);
  if (options && !flags.insecure) await checkEtcdIsShut(options);
  return options;
}

async function checkEtcdIsShut(options: EtcdOptions): Promise<void> {
  const { findOpenMember } = await import("../../runtime/cluster/store/etcd/open-member.js");
  const member = await findOpenMember(checkEtcdOptions(options));
  if (member === undefined) return;
  throw new FairlotError(
    "INVALID_CONFIGURATION",
    `etcd at ${member} asks for no password or certificate, so whoever reaches it, any task too, can run commands ` +
      "on every agent. Start it with --client-cert-auth and give etcd.certFile and etcd.keyFile in --config, or run " +
      "`etcdctl auth enable` and give etcd.user and etcd.passwordFile. For a trial, pass --insecure",
  );
}
