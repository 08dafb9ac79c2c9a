import type { AgentSpec } from "../../index.js";
import type { TraceFormat } from "./types.js";

/** What a reader finds in a file besides its jobs. */
export class Notes {
  format: TraceFormat | undefined;
  agents: AgentSpec[] | undefined;
  hasTimes = true;
  ignoredColumns: string[] = [];
  readonly skipped = new Map<string, number>();

  skip(reason: string): undefined {
    this.skipped.set(reason, (this.skipped.get(reason) ?? 0) + 1);
  }
}
