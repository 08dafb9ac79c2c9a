// The file of `fairlot serve` and `fairlot agent`: a cluster's options. The library has the rules.
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { checkClusterOptions } from "../cluster/options.js";
import { checkPolicy } from "../cluster/policy.js";
import type { ClusterOptions } from "../cluster/types.js";
import type { SchedulerSettings, Warning } from "../../index.js";
import { DEFAULTS } from "../../engine/scheduler/settings.js";
import { agentSection, checkAgentSection, type FileAgentOptions, isAgentText } from "./agent-options.js";
import { checkEtcdSection, etcdSection, type FileEtcdOptions, isEtcdText } from "./etcd-options.js";
import { blame, checkWithLibrary, InputError, type Place } from "../../files/input-error.js";
import {
  checkSettings,
  isSettingsText,
  readSchedulerSettings,
  SETTINGS_FIELDS,
} from "../../files/scheduler-settings.js";
import { depending, fields, name, option, optional } from "../../files/schemas.js";
import { checkPrivate, OTHERS } from "../../files/secret-file.js";
import { LINE_BREAK, readText } from "../../files/text.js";
import { type Path, readYamlFile, type YamlFile } from "../../files/yaml-file.js";

type Limits = Pick<ClusterOptions, "keepFinishedSeconds" | "maxOpenJobs" | "maxFinishedJobs" | "agentGraceSeconds">;

/** What holds until the process ends. Paths are absolute. */
export interface StartOptions extends Limits {
  workDir?: string | undefined;
  agent?: FileAgentOptions | false | undefined;
  etcd?: FileEtcdOptions | undefined;
}

export interface ServiceConfig {
  options: StartOptions;
  /** All of the scheduler's. Only a server needs them, so only it needs the `settingsFile`. */
  readSettings: (onWarning: (warning: Warning) => void) => Promise<SchedulerSettings>;
  placeOf: (path: Path) => Place;
}

const MAX_MIB = 8;
const noAgent = z.unknown().transform(() => false as const);

const schema = fields({
  workDir: optional(name),
  agent: optional(depending<Record<string, unknown> | false>((input) => (isFalse(input) ? noAgent : agentSection))),
  etcd: optional(etcdSection),
  keepFinishedSeconds: option,
  maxOpenJobs: option,
  maxFinishedJobs: option,
  agentGraceSeconds: option,
  settingsFile: optional(name),
  ...SETTINGS_FIELDS,
});

function isFalse(input: unknown): boolean {
  return option.parse(input) === false;
}

function isText(path: Path): boolean {
  if (path[0] === "agent") return isAgentText(path.slice(1));
  if (path[0] === "etcd") return isEtcdText(path.slice(1));
  return path[0] === "workDir" || path[0] === "settingsFile" || isSettingsText(path);
}

export async function readServiceConfig(file: string): Promise<ServiceConfig> {
  const { value, placeOf } = await readDiscreetly(file);
  const { workDir, agent: section, etcd, settingsFile, ...rest } = value;
  const { keepFinishedSeconds, maxOpenJobs, maxFinishedJobs, agentGraceSeconds, ...settings } = rest;
  const limits = { keepFinishedSeconds, maxOpenJobs, maxFinishedJobs, agentGraceSeconds };
  checkWithLibrary(limits, checkClusterOptions, placeOf);
  const agent = section && checkAgentSection(section, (path) => placeOf(["agent", ...path]));
  if (etcd) checkEtcdSection(etcd, (path) => placeOf(["etcd", ...path]));
  if (etcd?.password !== undefined) checkPrivate(file, OTHERS);
  const stated = Object.fromEntries(Object.entries(settings).filter(([, each]) => each !== undefined));
  if (settingsFile === undefined) checkSettings(stated, placeOf, checkPolicy);

  const beside = (path: string | undefined): string | undefined => path && resolve(dirname(file), path);
  const [passwordFile, caFile, certFile, keyFile] = [
    etcd?.passwordFile,
    etcd?.caFile,
    etcd?.certFile,
    etcd?.keyFile,
  ].map(beside);
  return {
    options: {
      ...(limits as Limits),
      workDir: beside(workDir),
      agent,
      etcd: etcd && { ...etcd, passwordFile, caFile, certFile, keyFile },
    },
    placeOf,
    async readSettings(onWarning) {
      const other = beside(settingsFile);
      if (other === undefined) return { ...DEFAULTS, ...stated };
      const base = await readSchedulerSettings(other, onWarning);
      try {
        return checkPolicy({ ...base, ...stated });
      } catch (error) {
        throw blame(error, placeOf(["settingsFile"]));
      }
    },
  };
}

/** A fault's message may quote its line, and goes into the log. */
async function readDiscreetly(file: string): Promise<YamlFile<z.output<typeof schema>>> {
  try {
    return await readYamlFile(file, { schema, maxMiB: MAX_MIB, isText });
  } catch (error) {
    const line = error instanceof InputError ? parseInt(error.message.slice(file.length + 1)) : NaN;
    if (Number.isNaN(line)) throw error;
    const text = (await readText(file, MAX_MIB)).split(LINE_BREAK)[line - 1] ?? "";
    const hasLogin = (word: string): boolean => word.includes("://") && word.includes("@", word.indexOf("://"));
    if (!/password(?!File)/i.test(text) && !text.split(/\s/).some(hasLogin)) throw error;
    const problem = "this line has a fault, which is not quoted since a password is there; put that in quotes";
    throw new InputError({ file, line }, `${problem}, or in a passwordFile`);
  }
}
