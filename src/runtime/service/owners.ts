// As which system user a caller's jobs run. Nothing in a job's body has a say in that.
import { createHash } from "node:crypto";
import { mismatch, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { findUser, ownUser } from "../../system/users.js";
import { PRIVATE_UIDS, type TaskOwner } from "../agent/account.js";
import type { Store } from "../cluster/store/store.js";
import type { Caller } from "./api.js";
import { forbidden } from "./auth.js";

const PREFIX = "uids/";
/** Not digits alone, which would be taken for a uid. */
const ACCOUNT = /^(?!\d+$)\w[\w.@$-]{0,255}$/;

export class Owners {
  /** Whose each private uid is. None is given out again, since its files may be anywhere. */
  readonly #holders = new Map<string, unknown>();
  /** Whether tasks run on this machine under a user who cannot become another. */
  readonly #isPersonal: boolean;
  readonly #ownName = ownUser()?.name;

  constructor(
    private readonly store: Store,
    hasAgent: boolean,
  ) {
    this.#isPersonal = process.getuid?.() !== 0 && (hasAgent || store.status().kind === "embedded");
    store.follow(PREFIX, (changes) => changes.forEach(({ key, value }) => this.#holders.set(key, value)));
  }

  /** Undefined for one whose jobs get a private uid. */
  accountOf({ account, admin }: Caller): string | undefined {
    return account ?? (admin && this.#isPersonal ? this.#ownName : undefined);
  }

  checkMaySubmit(caller: Caller): void {
    const account = this.accountOf(caller);
    if (this.#isPersonal && !caller.admin && (account === undefined || account !== this.#ownName)) {
      throw forbidden("this service is not root and cannot keep users apart, so only its owner may submit");
    }
  }

  /** A job that an administrator submits for another user is not to have the administrator's rights. */
  async ownerFor(caller: Caller, user = caller.user): Promise<TaskOwner> {
    this.checkMaySubmit(caller);
    const account = this.accountOf(caller);
    if (account !== undefined && user === caller.user) return { name: account };
    return { privateUid: await this.#privateUidOf(user), ...(caller.admin && { admin: true }) };
  }

  /** Throws unless a token may be bound to it. With etcd, it may be one that only the agents have. */
  async checkAccount(name: string): Promise<void> {
    if (!ACCOUNT.test(name)) mismatch("account", "the name of a system account", name);
    const refuse = (problem: string): never => {
      throw new FairlotError("INVALID_ARGUMENT", `a token cannot be bound to ${show(name)}: ${problem}`);
    };
    const user = await findUser(name);
    if (user?.uid === 0) refuse("that is root; for administrators' jobs, start the agents with --run-as root");
    if (!user && this.store.status().kind === "embedded") refuse("there is no such user on the server's machine");
    if (this.#isPersonal && name !== this.#ownName) refuse("this service is not root, and cannot become that user");
  }

  /** The first from the name's hash on that nobody else has. The store decides between servers. */
  async #privateUidOf(user: string): Promise<number> {
    for (let offset = createHash("sha256").update(user).digest().readUInt32BE(); ; offset++) {
      const uid = PRIVATE_UIDS.first + (offset % PRIVATE_UIDS.count);
      const key = `${PREFIX}${uid}/user`;
      if (this.#holders.get(key) === undefined) await this.store.create(key, user);
      const holder = this.#holders.get(key);
      if (holder === user) return uid;
      if (holder === undefined) throw new FairlotError("UNAVAILABLE", "the user's uid has yet to be stored; try again");
    }
  }
}
