import { type CommandResult, printable, printableJson } from "../terminal.js";

export interface JsonFlag {
  json?: boolean;
}

/** The API's answer itself for `--json`, or else the paragraphs for people, which must be printable already. */
export function present(answer: unknown, { json }: JsonFlag, describe: () => string[], status = 0): CommandResult {
  const output = json ? printableJson(answer) : describe().filter(Boolean).join("\n\n");
  return { output: output && `${output}\n`, status };
}

export function lines(...texts: readonly string[]): string {
  return texts.map(printable).join("\n");
}

/** On standard error, apart from what scripts read. */
export function tell(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}
