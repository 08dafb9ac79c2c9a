import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { isRecord, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { tolerating } from "../../system/failures.js";
import { type LockedDirectory, lockDirectory } from "../../system/lock.js";
import type { Layout } from "./cgroups/layout.js";

/** Of agent.json, and of the journals beside it. */
const FORMAT_VERSION = 1;
const NAME_ENDING = /-[0-9a-f]{16}$/;
const LONGEST_SLUG = 48;

interface State {
  version: number;
  id: string;
  token: string;
  /** Every layout that may still have cgroups. */
  layouts: Layout[];
}

/** An agent's directory: its lock, its state, and a folder for each task. */
export class WorkDir {
  readonly #lock: LockedDirectory;
  readonly #file: string;
  #stored: string | undefined;
  #state: State;

  constructor(directory: string) {
    this.#lock = lockDirectory(directory, "agent");
    this.#file = join(this.path, "agent.json");
    try {
      this.#stored = tolerating(["ENOENT"], () => readFileSync(this.#file, "utf8"));
      this.#state = this.#stored === undefined ? newState() : this.#parse(this.#stored);
      mkdirSync(this.folderOf(""), { recursive: true });
      // The token must be stored before any cgroup is named after it.
      this.save({});
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get path(): string {
    return this.#lock.path;
  }

  get id(): string {
    return this.#state.id;
  }

  /** No other directory's, even that of a copy, or of the same path in another container. */
  get cgroupName(): string {
    return `fairlot-${createHash("sha256").update(`${this.#state.token} ${this.path}`).digest("hex").slice(0, 16)}`;
  }

  get layouts(): Layout[] {
    return this.#state.layouts.filter((layout) => this.owns(layout));
  }

  owns(layout: Layout): boolean {
    const name = this.cgroupName;
    return layout.every(({ path }) => basename(path) === name);
  }

  save(changes: Partial<State>): void {
    const text = `${JSON.stringify((this.#state = { ...this.#state, ...changes }))}\n`;
    if (text === this.#stored) return;
    writeFileSync(`${this.#file}.new`, text, { flush: true });
    renameSync(`${this.#file}.new`, this.#file);
    this.#stored = text;
  }

  /** For a new task's folder and cgroup. Nothing of the id but its plain characters gets into it. */
  nameFor(id: string): string {
    return `${id.slice(0, LONGEST_SLUG).replace(/^-|[^\w-]/g, "_")}-${randomBytes(8).toString("hex")}`;
  }

  taskNames(): string[] {
    return readdirSync(this.folderOf("")).filter((name) => NAME_ENDING.test(name));
  }

  folderOf(name: string): string {
    return join(this.path, "tasks", name);
  }

  close(): void {
    this.#lock.unlock();
  }

  #parse(text: string): State {
    let state: unknown;
    try {
      state = JSON.parse(text);
    } catch {
      // Reported below.
    }
    if (isState(state)) return state;
    const isNewer = isRecord(state) && typeof state.version === "number" && state.version > FORMAT_VERSION;
    const problem = isNewer
      ? "is from a newer Fairlot; upgrade"
      : "is damaged, or not Fairlot's; choose another workDir";
    throw new FairlotError("STORAGE_FAILED", `${show(this.#file)} ${problem}`);
  }
}

function isState(value: unknown): value is State {
  if (!isRecord(value) || value.version !== FORMAT_VERSION) return false;
  return typeof value.id === "string" && typeof value.token === "string" && Array.isArray(value.layouts);
}

function newState(): State {
  return { version: FORMAT_VERSION, id: hostname(), token: randomBytes(8).toString("hex"), layouts: [] };
}
