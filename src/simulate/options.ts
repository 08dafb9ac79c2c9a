import {
  checkBetween,
  checkBoolean,
  checkFields,
  checkList,
  checkRecord,
  checkWholeBetween,
  mismatch,
} from "../engine/checks.js";
import type { SimulateOptions } from "./types.js";

export const RUN_FIELDS = ["scheduler", "agents", "trace", "fill", "seed", "details"] as const;
const MOST_FILL_PERCENT = 1000;

/** The scheduler checks its own options, the agents and the asks. */
export function checkSimulateOptions(options: unknown): SimulateOptions {
  const fields = checkFields("the simulation's options", options, [...RUN_FIELDS, "onJob", "onProgress", "signal"]);
  const { scheduler = {}, agents = [], trace, fill = 1, seed = 1, details = false, onJob, onProgress, signal } = fields;
  checkRecord("scheduler", scheduler);
  checkList("agents", agents, (agent) => checkRecord("an agent", agent));
  if (typeof trace !== "object" || trace === null || !(Symbol.iterator in trace || Symbol.asyncIterator in trace)) {
    mismatch("trace", "readTrace(path), or an iterable of jobs", trace);
  }
  checkBetween("fill", fill, 1, MOST_FILL_PERCENT);
  checkWholeBetween("seed", seed, 0, 2 ** 31 - 1);
  checkBoolean("details", details);
  checkHooks({ onJob, onProgress }, signal);
  return options as SimulateOptions;
}

export function checkHooks(hooks: Record<string, unknown>, signal: unknown): void {
  for (const [name, hook] of Object.entries(hooks)) {
    if (hook !== undefined && typeof hook !== "function") mismatch(name, "a function", hook);
  }
  if (signal !== undefined && !(signal instanceof AbortSignal)) mismatch("signal", "an AbortSignal", signal);
}
