import { show } from "../engine/checks.js";
import type { Warning } from "../engine/common/warning.js";
import { type ErrorDetails, FairlotError } from "../engine/errors.js";

export type WarningCode =
  "UNKNOWN_PROPERTY" | "UNSUPPORTED_PROPERTY" | "IGNORED_PROPERTY" | "ADJUSTED_PROPERTY" | "IGNORED_INCLUDE";

export function invalid(message: string, details?: ErrorDetails): never {
  throw new FairlotError("INVALID_CONFIGURATION", message, details);
}

/** For a fault of one property, whose key starts the message. */
export function invalidKey(key: string, problem: string): never {
  return invalid(`${named(key)} ${problem}`, { path: [key] });
}

/** A key or a queue's path for a message: whole, so that it can be searched for, unless it is not plain text. */
export function named(key: string): string {
  return /^[^\s\p{Cc}]{1,2000}$/u.test(key) ? key : show(key);
}

/** Keys with the same reason share a warning, or the ACLs of 200 queues would bury the one misspelt key. */
export class Report {
  readonly #groups = new Map<string, { code: WarningCode; keys: Set<string> }>();

  add(code: WarningCode, key: string, reason: string): void {
    const group = this.#groups.get(reason) ?? { code, keys: new Set() };
    this.#groups.set(reason, group);
    group.keys.add(key);
  }

  ignored(key: string, reason: string): void {
    this.add("IGNORED_PROPERTY", key, reason);
  }

  adjusted(key: string, reason: string): void {
    this.add("ADJUSTED_PROPERTY", key, reason);
  }

  warnings(): Warning[] {
    return [...this.#groups].map(([reason, { code, keys }]) => {
      const verb = `${keys.size > 1 ? "have" : "has"} ${code === "ADJUSTED_PROPERTY" ? "been adjusted" : "no effect"}`;
      return { code, message: `${[...keys].map(named).join(", ")} ${verb}: ${reason}` };
    });
  }
}
