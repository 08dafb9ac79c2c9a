import { isDeepStrictEqual } from "node:util";
import { checkCloseOptions } from "../agent/options.js";
import { checkId, show } from "../checks.js";
import { FairlotError } from "../errors.js";
import type { Controller } from "./control/controller.js";
import { checkJob, newToken } from "./job-request.js";
import { JobTable } from "./job-table.js";
import type { ClusterSettings } from "./options.js";
import { type JobRecord, type JobRequest, keys } from "./records.js";
import type { Store } from "./store/store.js";
import type { Cluster, Job } from "./types.js";

export interface Parts {
  settings: ClusterSettings;
  store: Store;
  controller: Controller;
  /** Closes all of these, and the agent. */
  shutDown: () => Promise<void>;
}

/** What a program holds: it submits to the store, and reads from it. */
export class OpenCluster implements Cluster {
  readonly #parts: Parts;
  readonly #table: JobTable;
  /** The submissions that are on their way to the store, by id. */
  readonly #arriving = new Map<string, Promise<unknown>>();
  #isClosing = false;
  #closing: Promise<void> | undefined;

  private constructor(
    readonly workDir: string,
    parts: Parts,
  ) {
    const { store, controller, settings } = (this.#parts = parts);
    const kill = ({ request, token }: JobRecord): Promise<void> =>
      store.commit([{ key: keys.kill(request.id), value: token }]);
    this.#table = new JobTable({ kill, explain: (id) => Promise.resolve(controller.explain(id)) }, settings.onChange);
  }

  static async open(workDir: string, parts: Parts): Promise<Cluster> {
    const cluster = new OpenCluster(workDir, parts);
    await parts.store.follow(keys.jobs, (changes) => cluster.#table.note(changes));
    return cluster;
  }

  readonly submit = async (spec: unknown): Promise<Job> => {
    const request = checkJob(spec);
    const { id } = request;
    if (this.#isClosing) throw new FairlotError("CLOSED", "the cluster is closed");
    while (this.#arriving.has(id)) await this.#arriving.get(id)?.catch(() => undefined);
    if (!this.#table.find(id)) {
      const stored = this.#store(request).finally(() => this.#arriving.delete(id));
      this.#arriving.set(id, stored);
      await stored;
    }
    const entry = this.#table.find(id);
    if (entry && isDeepStrictEqual(entry.progress.record.request, request)) return entry.job;
    throw new FairlotError("DUPLICATE_ID", `there is another job ${show(id)} already; choose another id`);
  };

  readonly jobs = (): Job[] => this.#table.all();

  readonly job = (id: unknown): Job | undefined => this.#table.find(checkId("a job's id", id))?.job;

  readonly close = async (options?: unknown): Promise<void> => {
    const kills = checkCloseOptions(options);
    this.#isClosing = true;
    return (this.#closing ??= this.#close(kills));
  };

  async #store(request: JobRequest): Promise<void> {
    const { store, controller, settings } = this.#parts;
    const { id } = request;
    const record: JobRecord = { request, queue: controller.admit(request), token: newToken(), submittedAt: Date.now() };
    await store.create(keys.job(id), record).finally(() => controller.withdraw(id));
    const hopeless = controller.explain(id).find(({ code }) => code.startsWith("NEVER_FITS"));
    if (hopeless) settings.warn({ code: "JOB_NEVER_FITS", message: `job ${show(id)} waits: ${hopeless.message}` });
  }

  async #close(kills: boolean): Promise<void> {
    try {
      while (this.#arriving.size > 0) await Promise.allSettled(this.#arriving.values());
      if (kills) await Promise.all(this.jobs().map((job) => job.kill()));
    } finally {
      await this.#parts.shutDown();
      this.#table.close();
    }
  }
}
