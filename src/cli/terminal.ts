/** Characters that a terminal acts on instead of showing, with those that reorder the text around them. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** What a command prints at its end, and its exit status. */
export interface Conclusion {
  output: string;
  status: number;
}

/** One line of text that is safe to show, with control characters as JSON escapes. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Indented JSON that is safe to show. `JSON.stringify` leaves some controls as they are. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).split("\n").map(printable).join("\n");
}

export function printError(message: string): void {
  process.stderr.write(`error: ${printable(message)}\n`);
}
