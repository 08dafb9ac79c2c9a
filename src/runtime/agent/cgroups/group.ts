import { closeSync, constants, openSync, readdirSync, readFileSync, rmdirSync, writeSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../../../system/failures.js";

/** What reading from a cgroup gives if it has gone, or if this kernel has no such file. */
const ABSENT = ["ENOENT", "ENODEV"];

export type Version = 1 | 2;

/** One cgroup in one hierarchy. */
export class Group {
  constructor(
    readonly path: string,
    readonly version: Version,
  ) {}

  child(name: string): Group {
    return new Group(join(this.path, name), this.version);
  }

  write(file: string, value: string | number): void {
    const path = `${this.path}/${file}`;
    // Without O_CREAT, a file that this kernel lacks is ENOENT and not EACCES.
    const descriptor = openSync(path, constants.O_WRONLY);
    try {
      writeSync(descriptor, String(value));
    } catch (error) {
      if (error instanceof Error) error.message += ` ${value} to ${path}`;
      throw error;
    } finally {
      closeSync(descriptor);
    }
  }

  /** Whether this kernel has the file. */
  writeIfPresent(file: string, value: string | number): boolean {
    return (
      tolerating(ABSENT, () => {
        this.write(file, value);
        return true;
      }) ?? false
    );
  }

  read(file: string): string | undefined {
    return tolerating(ABSENT, () => readFileSync(`${this.path}/${file}`, "utf8").trim());
  }

  words(file: string): string[] {
    return this.read(file)?.match(/\S+/g) ?? [];
  }

  /** A file's only number, or the one after `key`, divided by `unit`. */
  number(file: string, key?: string, unit = 1): number | undefined {
    const words = this.words(file);
    if (key !== undefined && !words.includes(key)) return undefined;
    const value = Number(words[key === undefined ? 0 : words.indexOf(key) + 1]);
    return Number.isNaN(value) ? undefined : value / unit;
  }

  childNames(): string[] {
    const entries = tolerating(ABSENT, () => readdirSync(this.path, { withFileTypes: true })) ?? [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  }

  /** The processes in it and below it. Those of another pid namespace read as 0, and are left out. */
  pids(): number[] {
    const own = this.words("cgroup.procs").map(Number);
    return [...own.filter((pid) => pid > 0), ...this.childNames().flatMap((name) => this.child(name).pids())];
  }

  /** Whether it is gone. It stays if it has processes or children. */
  removeIfEmpty(): boolean {
    return (
      tolerating(["EBUSY", "ENOTEMPTY"], () => {
        tolerating(ABSENT, () => rmdirSync(this.path));
        return true;
      }) ?? false
    );
  }

  /** The same with any children, which a task may have made. */
  removeTree(): boolean {
    if (this.removeIfEmpty()) return true;
    for (const name of this.childNames()) this.child(name).removeTree();
    return this.removeIfEmpty();
  }
}
