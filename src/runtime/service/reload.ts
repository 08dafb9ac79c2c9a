import { isDeepStrictEqual } from "node:util";
import type { OpenCluster } from "../cluster/cluster.js";
import { FairlotError } from "../../engine/errors.js";
import { readServiceConfig, type StartOptions } from "../config/service-config.js";
import { messageOf } from "../../system/failures.js";
import { type Log, warningsTo } from "./log.js";

/** Applies the scheduler's settings in a server's config again. */
export class Reloader {
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly cluster: OpenCluster,
    private readonly config: { file: string; options: StartOptions } | undefined,
    private readonly log: Log,
  ) {}

  /** Resolves with the other fields that differ from those at the start. `actor` is for the log. */
  reload(actor: object): Promise<string[]> {
    // In turn, so that an older reading cannot be stored after a newer.
    const reloading = this.#last.then(() => this.#apply(actor));
    this.#last = reloading.catch((error: unknown) => {
      this.log.error({ ...actor, problem: messageOf(error) }, "reload failed");
    });
    return reloading;
  }

  async #apply(actor: object): Promise<string[]> {
    if (!this.config) throw new FairlotError("INVALID_ARGUMENT", "this server was started without --config");
    const { file, options: atStart } = this.config;
    const { options, readSettings } = await readServiceConfig(file);
    await this.cluster.configure(await readSettings(warningsTo(this.log)));
    const names = Object.keys(options) as (keyof StartOptions)[];
    const changed = names.filter((name) => !isDeepStrictEqual(options[name], atStart[name]));
    if (changed.length > 0) {
      this.log.warn({ code: "NEEDS_RESTART", fields: changed }, `only a restart changes ${changed.join(", ")}`);
    }
    this.log.info({ ...actor, file }, "reloaded");
    return changed;
  }
}
