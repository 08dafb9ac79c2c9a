// An agent's options, as a section of a file.
import { checkWithLibrary, type Place } from "../../files/input-error.js";
import { fields } from "../../files/schemas.js";
import type { Path } from "../../files/yaml-file.js";
import { AGENT_SCHEMA, checkAgentOptions, type FileAgentOptions } from "../agent/options.js";
import { readersOf } from "./section.js";

/** Pass what it parses to `checkAgentSection`. */
export const agentSection = fields(readersOf(AGENT_SCHEMA));

/** Paths start within the section. */
export function checkAgentSection(parsed: Record<string, unknown>, placeOf: (path: Path) => Place): FileAgentOptions {
  checkWithLibrary({ ...parsed, workDir: "." }, checkAgentOptions, placeOf);
  return parsed;
}
