import { join } from "node:path";
import { Journal } from "./journal.js";

/** What is in a task's folder. The task owns only the sandbox, so it cannot put a link in the place of the rest. */
export class TaskFiles {
  readonly sandboxPath: string;
  readonly stdoutPath: string;
  readonly stderrPath: string;
  readonly journal: Journal;

  constructor(readonly folder: string) {
    this.sandboxPath = join(folder, "sandbox");
    this.stdoutPath = join(folder, "stdout");
    this.stderrPath = join(folder, "stderr");
    this.journal = new Journal(join(folder, "journal"));
  }
}
