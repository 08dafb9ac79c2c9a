// Why a task could not start. A shell says "not found" also of a script whose interpreter is missing.
import { resolve } from "node:path";
import { show } from "../../engine/checks.js";
import { placesOf } from "../../system/programs.js";
import type { Account } from "./account.js";
import { lookAt, type Sight } from "./sight.js";

export interface StartFault {
  of: "cwd" | "program";
  message: string;
  /** The paths of which one would have to appear, if they are for the machine to provide. */
  missingPaths?: string[];
}

export interface Start {
  name: string;
  path: string | undefined;
  cwd: string;
  account: Account | undefined;
}

/** It tells only what the account can see. Undefined if nothing is wrong, so that the exit status was the program's own. */
export async function whyUnrunnable(start: Start): Promise<StartFault | undefined> {
  const { name, path, cwd, account } = start;
  const [folder, beside, ...places] = await lookAt([cwd, resolve(cwd, name), ...placesOf(name, path, cwd)], account);
  if (!folder) return undefined;
  if (folder.kind === "denied")
    return { of: "cwd", message: `its cwd ${show(cwd)} cannot be used: ${denial(folder, account)}` };
  if (folder.kind !== "folder")
    return { of: "cwd", message: `its cwd ${show(cwd)} is no directory`, ...missing([folder]) };

  const program = places.find(isProgram);
  if (program) return faultOfScript(program, start);
  if (places.some(({ kind }) => kind === "file")) return fault(notExecutable(show(name), account));
  const denied = places.find(({ kind }) => kind === "denied");
  if (denied && name.includes("/")) return fault(`${show(name)} cannot be run: ${denial(denied, account)}`);
  const absent = `there is no program ${show(name)} that can be run`;
  if (/\s/.test(name)) return fault(`${absent}; give each argument as an item of its own`);
  if (beside && (isProgram(beside) || beside.kind === "file"))
    return fault(`${absent}; for the file in its cwd, write ${show(`./${name}`)}`);
  return fault(denied ? `${absent}; on its PATH, ${denial(denied, account)}` : absent, places);
}

async function faultOfScript(script: Sight, { name, cwd, account }: Start): Promise<StartFault | undefined> {
  if (script.kind === "unreadable-program")
    return fault(`${whoIs(account)} has no permission to read ${show(name)}, which a script needs`);
  const line = /^#![ \t]*(.*\r?)\n/.exec(script.start)?.[1] ?? "";
  if (/^[^ \t]+\r$|\/env [^ \t]+\r$/.test(line))
    return fault(`${show(name)} has Windows line endings; convert it with dos2unix`);
  const interpreter = /^\S+/.exec(line)?.[0];
  const [sight] = interpreter === undefined ? [] : await lookAt([resolve(cwd, interpreter)], account);
  if (!sight || isProgram(sight)) return undefined;
  const named = `${show(interpreter)}, which the first line of ${show(name)} names`;
  if (sight.kind === "denied") return fault(`${named}, cannot be run: ${denial(sight, account)}`);
  return sight.kind === "file"
    ? fault(notExecutable(`${named},`, account))
    : fault(`there is no program ${named}`, [sight]);
}

function fault(message: string, sights: Sight[] = []): StartFault {
  return { of: "program", message, ...missing(sights) };
}

function missing(sights: Sight[]): Pick<StartFault, "missingPaths"> {
  const paths = new Set(sights.flatMap(({ kind, at }) => (kind === "unprovided" ? at : [])));
  return paths.size > 0 ? { missingPaths: [...paths] } : {};
}

function isProgram({ kind }: Sight): boolean {
  return kind === "program" || kind === "unreadable-program";
}

function notExecutable(what: string, account: Account | undefined): string {
  return `${what} is not executable: ${whoIs(account)} has no permission to run it; chmod +x it`;
}

function denial({ at }: Sight, account: Account | undefined): string {
  return `${whoIs(account)} has no permission to enter ${show(at)}`;
}

function whoIs(account: Account | undefined): string {
  return account ? `the user ${show(account.name)}` : "the agent's user";
}
