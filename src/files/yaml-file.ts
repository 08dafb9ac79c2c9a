import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  type YAMLError,
} from "yaml";
import type { ZodType } from "zod";
import { InputError, type Place, quote } from "./input-error.js";
import { describeIssue } from "./schemas.js";
import { readText } from "./text.js";

export type Path = readonly PropertyKey[];

export interface YamlFormat<Value> {
  schema: ZodType<Value>;
  maxMiB: number;
  /** Where `007`, `1.10` and `true` are text, spelt as written. */
  isText(path: Path): boolean;
}

export interface YamlFile<Value> {
  value: Value;
  placeOf: (path: Path) => Place;
}

/** Room for a large cluster that shares a few anchors, while aliases of aliases cannot multiply without end. */
const MAX_ALIASES = 100_000;

/** Reads and checks a YAML or JSON file, and remembers the line of every field. */
export async function readYamlFile<Value>(file: string, format: YamlFormat<Value>): Promise<YamlFile<Value>> {
  const text = (await readText(file, format.maxMiB)).replace(/\r(?!\n)/g, "\n");
  const lineCounter = new LineCounter();
  // The library's check for repeated keys takes quadratic time, so `prepare` makes it instead.
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false };
  const document = parseDocument(text, options);
  const placeAt = (offset: number, path: Path = []): Place => ({
    file,
    line: lineCounter.linePos(offset).line,
    field: describePath(path),
  });
  const placeOf = (path: Path): Place => placeAt(offsetOf(document, path), path);

  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new InputError(placeAt(fault.pos[0]), `not valid YAML or JSON: ${describeSyntax(fault, text)}`);
  if (document.contents === null) throw new InputError({ file }, "the file is empty");
  prepare(document.contents, [], { format, placeAt, anchors: new Set() });

  const result = format.schema.safeParse(toValue(document, file), { reportInput: true });
  if (result.success) return { value: result.data, placeOf };
  const { path, problem } = describeIssue(result.error.issues);
  throw new InputError(placeOf(path), problem);
}

/** Quotes the text too, which shows what the parser's words do not: a pasted code fence, or a no-break space. */
function describeSyntax({ code, message, pos }: YAMLError, text: string): string {
  if (code === "MULTIPLE_DOCS") return "a second document starts here";
  const [rest = ""] = text.slice(pos[0]).split(/\r?\n/, 1);
  return rest === "" ? message : `${message}, at ${quote(rest).replaceAll("\u00a0", "\\u00a0")}`;
}

interface Preparation {
  format: YamlFormat<unknown>;
  placeAt: (offset: number, path: Path) => Place;
  anchors: Set<string>;
}

/** Refuses repeated keys and unknown aliases, and gives keys and text their spelling back. */
function prepare(node: unknown, path: Path, context: Preparation): void {
  if (isNode(node) && node.anchor) context.anchors.add(node.anchor);
  if (isAlias(node) && !context.anchors.has(node.source)) {
    throw new InputError(context.placeAt(startOf(node), path), `there is no anchor ${quote(`&${node.source}`)} above`);
  } else if (isScalar(node)) {
    if (node.value !== null && context.format.isText(path)) node.value = node.source;
  } else if (isSeq(node)) {
    node.items.forEach((item, index) => prepare(item, [...path, index], context));
  } else if (isMap(node)) {
    const keys = new Set<string>();
    for (const { key, value } of node.items) {
      if (!isScalar(key)) throw new InputError(context.placeAt(startOf(key), path), "a key must be plain text");
      const name = key.source ?? "";
      if (keys.has(name)) throw new InputError(context.placeAt(startOf(key), [...path, name]), "is given twice");
      keys.add(name);
      // The merge key, `<<`, is a symbol.
      if (typeof key.value !== "symbol") key.value = name;
      prepare(value, [...path, name], context);
    }
  }
}

function toValue(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw new InputError({ file }, `not valid YAML: ${error instanceof Error ? error.message : String(error)}`);
  }
}

/** Where a field starts, or else the nearest one above it that the file spells out. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = startOf(node);
  for (const step of path) {
    const pair: Pair | undefined = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.value === step)
      : undefined;
    node = isSeq(node) && typeof step === "number" ? node.items[step] : pair?.value;
    if (node === undefined) break;
    offset = startOf(pair ? pair.key : node);
  }
  return offset;
}

function startOf(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}

function describePath(path: Path): string {
  return path
    .map((step, depth) => (typeof step === "number" ? `[${step}]` : `${depth > 0 ? "." : ""}${String(step)}`))
    .join("");
}
