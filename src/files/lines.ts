import { NOT_TEXT, NOT_TEXT_PROBLEM } from "./decode.js";
import { InputError } from "./input-error.js";
import { LINE_BREAK, streamText } from "./text.js";

const MAX_LINE_CHARS = 2 ** 20;

export interface Line {
  text: string;
  line: number;
}

/** Streams what `read` makes of each line that is not blank, trimmed. It may return undefined to leave one out. */
export async function* readLines<Value>(
  file: string,
  read: (text: string, line: number) => Value | undefined,
  pieces: AsyncIterable<string> = streamText(file),
): AsyncGenerator<Value, void> {
  let line = 0;
  const valuesOf = (lines: string[]): Value[] =>
    lines.flatMap((untrimmed) => {
      const text = untrimmed.trim();
      line++;
      return (text === "" ? undefined : read(text, line)) ?? [];
    });
  let rest = "";
  for await (const piece of pieces) {
    // A CR at the end may be half of a line break.
    const text = rest + piece;
    const held = text.endsWith("\r") ? "\r" : "";
    const lines = text.slice(0, text.length - held.length).split(LINE_BREAK);
    rest = (lines.pop() ?? "") + held;
    yield* valuesOf(lines);
    if (rest.length > MAX_LINE_CHARS) {
      const problem = rest.includes(NOT_TEXT) ? NOT_TEXT_PROBLEM : "the line is over the limit of 1 MiB";
      throw new InputError({ file, line: line + 1 }, problem);
    }
  }
  yield* valuesOf([rest]);
}
