// Which system user a task runs as.
import { chmodSync, statSync } from "node:fs";
import { checkBoolean, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { objectOf, wholeBetween } from "../../engine/fields.js";
import { runProgram } from "../../system/programs.js";
import { remembering } from "../../system/remembering.js";
import { findUser, groupsOf, LOOK_UP_SECONDS, type SystemUser } from "../../system/users.js";
import type { AgentSettings } from "./options.js";
import { checkPath } from "./program.js";
import { findSetpriv } from "./setpriv.js";

/** Above the ranges of systemd's containers, SSSD and FreeIPA, and below 2^31, from which on some programs fail. */
export const PRIVATE_UIDS = { first: 2_010_000_000, count: 100_000_000 };

/** Whose a task is, by a server's word. It has a `name` or a `privateUid`. */
export interface TaskOwner {
  /** Of a system account. */
  name?: string | undefined;
  privateUid?: number | undefined;
  /** An administrator's task may run as the agent's `runAs`, or as an agent that is not root, instead of that uid. */
  admin?: boolean | undefined;
}

export const checkTaskOwner = objectOf({
  name: checkPath,
  privateUid: wholeBetween(PRIVATE_UIDS.first, PRIVATE_UIDS.first + PRIVATE_UIDS.count - 1),
  admin: checkBoolean,
});

/** A system user that tasks run as. */
export interface Account {
  uid: number;
  gid: number;
  name: string;
  /** Without one, a task's sandbox is its home. */
  home: string | undefined;
  /** A command that becomes this user, with their groups, and then runs its further arguments. */
  becomeCommand: string[];
}

/** Wherever an account is undefined, it is the agent's own user. */
export class Accounts {
  readonly #isRoot = process.getuid?.() === 0;
  #default: Account | undefined;

  private constructor(
    private readonly runAs: string | undefined,
    private readonly tasksFolder: string,
  ) {}

  static async open({ runAs, rootSquash, warn }: AgentSettings, tasksFolder: string): Promise<Accounts> {
    const accounts = new Accounts(runAs, tasksFolder);
    const name = runAs ?? (rootSquash && accounts.#isRoot ? "nobody" : undefined);
    if (name !== undefined) accounts.#default = await accounts.#accountOf(await userNamed(name));
    if (accounts.#default && !(await canRun(accounts.#default, 'cd "$0"', tasksFolder))) {
      const message = `other users cannot reach ${show(tasksFolder)}, so tasks without a cwd will fail; move the workDir`;
      warn({ code: "SANDBOX_UNREACHABLE", message });
    }
    return accounts;
  }

  /** It is a promise only if the system has to be asked. */
  of(owner: TaskOwner | undefined): Account | undefined | Promise<Account | undefined> {
    if (!owner) return this.#default;
    const { name, privateUid, admin } = owner;
    if (name !== undefined) return this.#named(name);
    if (admin && (this.runAs !== undefined || !this.#isRoot)) return this.#default;
    if (privateUid === undefined) throw new FairlotError("INVALID_ARGUMENT", "a task's owner needs a name or a uid");
    return this.#private(privateUid);
  }

  readonly #named = remembering(async (name: string) => {
    const user = await userNamed(name);
    if (user.uid === 0) refuse(name, "its uid is root's");
    return this.#accountOf(user);
  });

  readonly #private = remembering(async (uid: number): Promise<Account> => {
    const name = `fairlot-${uid}`;
    if (!this.#isRoot) refuse(name, "this agent is not root, so it runs only its owner's");
    const holder = await findUser(String(uid));
    if (holder) refuse(name, `${show(holder.name)} has that uid here; bind the token to an account`);
    const account = {
      uid,
      gid: uid,
      name,
      home: undefined,
      becomeCommand: (await this.#become(undefined))(uid, uid, []),
    };
    if (await canRun(account, ":")) return account;
    return refuse(name, "this machine lacks that uid, as a rootless container does; bind the token to an account");
  });

  readonly #become = remembering(async () => {
    const become = await findSetpriv();
    // Whatever the umask. The folders above are not the agent's to open.
    chmodSync(this.tasksFolder, statSync(this.tasksFolder).mode | 0o011);
    return become;
  });

  async #accountOf(user: SystemUser): Promise<Account | undefined> {
    const { uid, gid, name, home } = user;
    if (uid === process.getuid?.()) return undefined;
    if (!this.#isRoot) refuse(name, "only root can do that");
    return { uid, gid, name, home, becomeCommand: (await this.#become(undefined))(uid, gid, await groupsOf(user)) };
  }
}

async function userNamed(name: string): Promise<SystemUser> {
  return (await findUser(name)) ?? refuse(name, "there is no such user on this machine");
}

async function canRun({ becomeCommand: [setpriv = "", ...args] }: Account, ...script: string[]): Promise<boolean> {
  // Without the agent's environment, which the account could read.
  const run = await runProgram(setpriv, [...args, "/bin/sh", "-c", ...script], LOOK_UP_SECONDS, undefined, {});
  return run.failure === undefined;
}

function refuse(name: string, problem: string): never {
  throw new FairlotError("INVALID_ARGUMENT", `tasks cannot run as ${show(name)}: ${problem}`);
}
