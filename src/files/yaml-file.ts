import { type Document, isMap, isScalar, isSeq, LineCounter, type Pair } from "yaml";
import type { ZodType } from "zod";
import { InputError, type Place } from "./input-error.js";
import { describeIssue } from "./schemas.js";
import { readText } from "./text.js";
import { parseYaml } from "./yaml-syntax.js";
import { type Path, startOf, ValueReader } from "./yaml-value.js";

export type { Path };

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

/** Reads and checks a YAML or JSON file, and remembers the line of every field. */
export async function readYamlFile<Value>(file: string, format: YamlFormat<Value>): Promise<YamlFile<Value>> {
  const text = (await readText(file, format.maxMiB)).replace(/\r(?!\n)/g, "\n");
  const lineCounter = new LineCounter();
  const placeAt = (offset: number, path: Path = []): Place => ({ file, line: lineCounter.linePos(offset).line, path });
  const refuse = (offset: number, problem: string, path?: Path): never => {
    throw new InputError(placeAt(offset, path), problem);
  };
  const document = parseYaml(text, lineCounter, refuse);
  if (!document?.contents) throw new InputError({ file }, "the file is empty");
  const placeOf = (path: Path): Place => placeAt(offsetOf(document, path), path);

  const value = new ValueReader((path) => format.isText(path), refuse).read(document.contents);
  const result = format.schema.safeParse(value, { reportInput: true });
  if (result.success) return { value: result.data, placeOf };
  const { path, problem } = describeIssue(result.error.issues);
  throw new InputError(placeOf(path as Path), problem);
}

/** Where a field starts, or else the nearest one above it that the file spells out. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = startOf(node);
  for (const step of path) {
    const pair: Pair | undefined = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.source === step)
      : undefined;
    node = isSeq(node) && typeof step === "number" ? node.items[step] : pair?.value;
    if (node === undefined) break;
    offset = startOf(pair ? pair.key : node);
  }
  return offset;
}
