import { checkFunction } from "../checks.js";
import { at } from "../errors.js";
import { emitWarning } from "../platform.js";

/** Something that works, but probably not as the user meant it to. */
export interface Warning {
  code: string;
  message: string;
}

/** The result calls the user's handler outside the caller, which the handler can then neither fail nor disturb. */
export function checkOnWarning(onWarning: unknown = emitWarning): (warning: Warning) => void {
  const handler = at("onWarning", () => checkFunction("onWarning", onWarning));
  return (warning) => queueMicrotask(() => handler(warning));
}
