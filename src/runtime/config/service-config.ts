// The file of `fairlot serve` and `fairlot agent`: a cluster's options.
import { z } from "zod";
import { DEFAULTS } from "../../engine/scheduler/settings.js";
import { readYamlDiscreetly } from "../../files/discreet-yaml.js";
import { blame, checkWithLibrary, type Place } from "../../files/input-error.js";
import {
  checkSettings,
  isSettingsText,
  readSchedulerSettings,
  SETTINGS_FIELDS,
} from "../../files/scheduler-settings.js";
import { depending, fields, option, optional } from "../../files/schemas.js";
import { checkPrivate, OTHERS } from "../../files/secret-file.js";
import type { Path } from "../../files/yaml-file.js";
import type { SchedulerSettings, Warning } from "../../index.js";
import { AGENT_SCHEMA, type FileAgentOptions } from "../agent/options.js";
import { checkClusterOptions, LIMITS_SCHEMA } from "../cluster/options.js";
import { checkPartOfPolicy, checkPolicy } from "../cluster/policy.js";
import type { ClusterOptions } from "../cluster/types.js";
import { namesIn, omit, pick } from "../schema.js";
import { agentSection, checkAgentSection } from "./agent-section.js";
import { checkEtcdSection, etcdSection, type FileEtcdOptions, isEtcdText } from "./etcd-section.js";
import { isTextIn, pathBeside, readersOf } from "./section.js";

type Limits = Pick<ClusterOptions, keyof typeof LIMITS_SCHEMA>;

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

const LIMITS = namesIn(LIMITS_SCHEMA);
const noAgent = z.unknown().transform(() => false as const);
const agentOrFalse = depending<Record<string, unknown> | false>((input) =>
  option.parse(input) === false ? noAgent : agentSection,
);

function isText(path: Path): boolean {
  if (path[0] === "agent") return isTextIn(AGENT_SCHEMA, path.slice(1));
  if (path[0] === "etcd") return isEtcdText(path.slice(1));
  return path[0] === "workDir" || path[0] === "settingsFile" || isSettingsText(path);
}

export async function readServiceConfig(file: string): Promise<ServiceConfig> {
  const schema = fields({
    workDir: optional(pathBeside(file)),
    agent: optional(agentOrFalse),
    etcd: optional(etcdSection(file)),
    ...readersOf(LIMITS_SCHEMA),
    settingsFile: optional(pathBeside(file)),
    ...SETTINGS_FIELDS,
  });
  const { value, placeOf } = await readYamlDiscreetly(file, { schema, maxMiB: 8, isText });
  const { workDir, agent: section, etcd, settingsFile, ...rest } = value;
  const limits = pick(rest, LIMITS) as Limits;
  checkWithLibrary(limits, checkClusterOptions, placeOf);
  const agent = section && checkAgentSection(section, (path) => placeOf(["agent", ...path]));
  if (etcd) checkEtcdSection(etcd, (path) => placeOf(["etcd", ...path]));
  if (etcd?.password !== undefined) checkPrivate(file, OTHERS);
  const stated = Object.fromEntries(Object.entries(omit(rest, LIMITS)).filter(([, each]) => each !== undefined));
  if (settingsFile === undefined) checkSettings(stated, placeOf, checkPolicy);

  return {
    options: { ...limits, workDir, agent, etcd },
    placeOf,
    async readSettings(onWarning) {
      if (settingsFile === undefined) return { ...DEFAULTS, ...stated };
      const base = await readSchedulerSettings(settingsFile, onWarning, checkPartOfPolicy);
      try {
        return checkPolicy({ ...base, ...stated });
      } catch (error) {
        throw blame(error, placeOf(["settingsFile"]));
      }
    },
  };
}
