import { accessSync, constants, statSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { InputError } from "../../files/input-error.js";
import { messageOf } from "../../system/failures.js";
import type { Comparison } from "./comparison.js";

/** Where the report goes. That is checked before the simulation, and an earlier report stays until the new one is whole. */
export class ReportFile {
  constructor(
    private readonly file: string,
    inputs: readonly string[],
  ) {
    try {
      accessSync(dirname(file), constants.W_OK);
      const stats = statSync(file, { throwIfNoEntry: false });
      if (stats && !stats.isFile()) throw new Error("it is not a plain file");
      const sources = inputs.map((input) => statSync(input, { throwIfNoEntry: false }));
      if (stats && sources.some((each) => each?.ino === stats.ino && each.dev === stats.dev))
        throw new Error("it is an input");
    } catch (error) {
      throw this.#failure(error);
    }
  }

  async write(comparison: Comparison): Promise<void> {
    const { renderReport } = await import("./report/page.js");
    const draft = `${this.file}.${process.pid}.tmp`;
    try {
      await writeFile(draft, renderReport(comparison));
      await rename(draft, this.file);
    } catch (error) {
      await rm(draft, { force: true });
      throw this.#failure(error);
    }
  }

  #failure(error: unknown): InputError {
    return new InputError({ file: this.file }, `cannot write the report: ${messageOf(error)}`);
  }
}
