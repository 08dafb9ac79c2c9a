import type { AgentSpec } from "../../index.js";
import type { TraceFormat, TraceJob } from "./types.js";

/** A row is a job, or is skipped for a reason. */
export type Entry = TraceJob | { skipped: string };

/** What a reader finds in a file besides its rows. */
export class TraceMetadata {
  format: TraceFormat | undefined;
  agents: AgentSpec[] | undefined;
  hasTimes = true;
  ignoredColumns: string[] = [];
}
