import { mismatch } from "../checks.js";
import { emitWarning } from "../platform.js";

/** Something that works, but probably not as the user meant it to. */
export interface Warning {
  code: string;
  message: string;
}

/** The result calls the user's handler outside the caller, which the handler can then neither fail nor disturb. */
export function checkOnWarning(onWarning: unknown = emitWarning): (warning: Warning) => void {
  if (typeof onWarning !== "function") mismatch("onWarning", "a function", onWarning);
  return (warning) => queueMicrotask(() => (onWarning as (warning: Warning) => void)(warning));
}
