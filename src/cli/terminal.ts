import { printable } from "../wording/text.js";

export { printable };

/** What a command prints at its end, and its exit status. */
export interface CommandResult {
  output: string;
  status: number;
}

/** Indented JSON that is safe to show. `JSON.stringify` leaves some controls as they are. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).split("\n").map(printable).join("\n");
}

export function printError(message: string): void {
  process.stderr.write(`error: ${printable(message)}\n`);
}
