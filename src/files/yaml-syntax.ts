// Drives the YAML library's stages one by one, so that a file which is beyond a limit stops them early.
import { Composer, type CST, type Document, Lexer, type LineCounter, Parser } from "yaml";
import { quote } from "./input-error.js";

/** Queues may nest 256 deep, and each takes two levels. */
export const MAX_DEPTH = 600;
export const MAX_VALUES = 2_000_000;
export const TOO_DEEP = `lists and mappings nest over the limit of ${MAX_DEPTH} levels`;
export const TOO_MANY_VALUES = `this takes the file over the limit of ${MAX_VALUES} values`;

export type Refuse = (offset: number, problem: string) => never;

export function parseYaml(text: string, lineCounter: LineCounter, refuse: Refuse): Document.Parsed | undefined {
  // Quoting the text shows what the parser's words do not: a pasted code fence, or a no-break space.
  const refuseSyntax: Refuse = (offset, problem) => {
    const [rest = ""] = text.slice(offset).split(/\r?\n/, 1);
    const found = rest === "" ? "" : `, at ${quote(rest).replaceAll("\u00a0", "\\u00a0")}`;
    return refuse(offset, `not valid YAML or JSON: ${problem}${found}`);
  };
  // The library's check for repeated keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false });
  // Left to itself, it keeps an Error for each fault, and a file can have millions.
  let fault: { offset: number; problem: string } | undefined;
  const onError = (source: number | number[] | { offset: number }, _code: string, problem: string): void => {
    const offset = typeof source === "number" ? source : Array.isArray(source) ? (source[0] ?? 0) : source.offset;
    fault ??= { offset, problem };
  };
  Object.assign(composer, { onError });

  const [document, second] = composer.compose(tokensOf(text, lineCounter, refuse));
  if (fault) refuseSyntax(fault.offset, fault.problem);
  const [stray] = document?.errors ?? composer.streamInfo().errors;
  if (stray) refuseSyntax(stray.pos[0], stray.message);
  if (second) refuse(second.range[0], "not valid YAML or JSON: a second document starts here");
  return document;
}

function* tokensOf(text: string, lineCounter: LineCounter, refuse: Refuse): Generator<CST.Token, void> {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  let items = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if ((lexeme === "," || lexeme === "-") && ++items > MAX_VALUES) refuse(parser.offset, TOO_MANY_VALUES);
    // Besides the levels, the stack has the document and perhaps a scalar.
    if (parser.stack.length > MAX_DEPTH + 2) refuse(parser.offset, TOO_DEEP);
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
  }
  yield* parser.end();
}
