// How a task becomes its user. Only what util-linux has had from the first is used: --init-groups came with 2.31.
import { FairlotError } from "../../engine/errors.js";
import { findProgram, runProgram } from "../../system/programs.js";
import { LOOK_UP_SECONDS } from "../../system/users.js";

/** Makes a command that becomes that user, and then runs its further arguments. */
export type Become = (uid: number, gid: number, groups: readonly number[]) => string[];

export async function findSetpriv(): Promise<Become> {
  const refuse = (problem: string): never => {
    throw new FairlotError("UNSUPPORTED", `running tasks as other users needs setpriv, from util-linux; ${problem}`);
  };
  const setpriv = findProgram("setpriv") ?? refuse("there is none");
  const failureWith = async (caps: string): Promise<string | undefined> =>
    (await runProgram(setpriv, ["--reuid=0", `--inh-caps=${caps}`, "/bin/sh", "-c", ":"], LOOK_UP_SECONDS)).failure;
  let caps = "-all";
  if ((await failureWith(caps)) !== undefined) {
    // An older one refuses "all" on a kernel with capabilities that it does not know.
    const { stdout } = await runProgram(setpriv, ["--list-caps"], LOOK_UP_SECONDS);
    caps = (stdout.match(/^\w+$/gm) ?? []).map((name) => `-${name}`).join();
    const failure = await failureWith(caps);
    if (failure !== undefined) refuse(`${setpriv}, which may be BusyBox's, ${failure}`);
  }
  return (uid, gid, groups) => [
    ...[setpriv, `--reuid=${uid}`, `--regid=${gid}`],
    ...[groups.length > 0 ? `--groups=${groups.join()}` : "--clear-groups", `--inh-caps=${caps}`, "--"],
  ];
}
