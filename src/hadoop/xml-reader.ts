import { show } from "../engine/checks.js";
import { openFiles } from "../engine/platform.js";
import { type Report, invalid } from "./report.js";
import { type XmlElement, parseXml } from "./xml.js";

export const MAX_XML_MIB = 32;
const MAX_INCLUDES = 1000;
const MAX_INCLUDE_DEPTH = 32;

export interface Definition {
  key: string;
  value: string;
  final: boolean;
}

interface Place {
  where: string;
  directory: string;
  /** The included files that lead here. */
  files: readonly string[];
}

type Location =
  { file: string; directory: string; size: number; read: () => Uint8Array } | { problem: string; absent?: boolean };

function locate(href: string, directory: string): Location {
  const isFileUrl = /^file:/i.test(href);
  // One letter before the colon is a Windows drive.
  if (!isFileUrl && /^[a-z][a-z\d+.-]+:/i.test(href)) return { problem: "only local files are read" };
  const files = openFiles();
  if (!files) return { problem: "files are read only in Node, Deno and Bun, and not by a bundle for browsers" };
  try {
    const found = files.find(href, directory);
    // Reading a pipe or a device might never end.
    return found.isRegular ? { ...found, read: () => files.read(found.file) } : { problem: "it is not a regular file" };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return { problem: `there is no such file in ${show(directory)}`, absent: true };
    return { problem: `it cannot be opened (${code ?? ""})` };
  }
}

/** Lists the properties of one document and of the files that it includes, in order. */
export class XmlReader {
  readonly definitions: Definition[] = [];
  #size = 0;
  #includes = 0;

  constructor(private readonly report: Report) {}

  read(input: string | Uint8Array, where: string, directory: string): this {
    this.#count(input.length, where);
    this.#document(input, { where, directory, files: [] });
    return this;
  }

  #count(size: number, where: string): void {
    this.#size += size;
    if (this.#size > MAX_XML_MIB * 2 ** 20)
      invalid(`${where} takes the configuration over the limit of ${MAX_XML_MIB} MiB`);
  }

  #document(input: string | Uint8Array, place: Place): void {
    const root = parseXml(input, place.where);
    if (root.name !== "configuration" && !(root.name === "property" && place.files.length > 0)) {
      invalid(`the root element of ${place.where} must be <configuration>, not ${show(root.name)}`);
    }
    this.#visit([root], place);
  }

  #visit(elements: readonly XmlElement[], place: Place): void {
    for (const element of elements) {
      if (element.name === "configuration") this.#visit(element.children, place);
      else if (element.name === "property") this.#property(element);
      else if (element.name === "include") this.#include(element, place);
    }
  }

  /** Direct children only: Ambari nests names and values that are not settings. */
  #property({ attributes, children }: XmlElement): void {
    const field = (name: string): string =>
      children.findLast((child) => child.name === name && child.text !== "")?.text ?? attributes[name] ?? "";
    const [key, value] = [field("name").trim(), field("value")];
    if (key !== "") this.definitions.push({ key, value, final: field("final").trim() === "true" });
    else if (value !== "") this.report.ignored("<property>", `the one with the value ${show(value)} has no <name>`);
  }

  #include({ attributes: { href }, children }: XmlElement, place: Place): void {
    if (!href) invalid(`an xi:include in ${place.where} needs an href`);
    const what = `the xi:include of ${show(href)} in ${place.where}`;
    if (++this.#includes > MAX_INCLUDES || place.files.length >= MAX_INCLUDE_DEPTH) {
      invalid(`${what} is over the limit of ${MAX_INCLUDES} includes, nested ${MAX_INCLUDE_DEPTH} deep`);
    }
    const found = locate(href, place.directory);
    if ("problem" in found) {
      const { problem, absent } = found;
      const fallback = children.find((child) => child.name === "fallback");
      if (!fallback)
        invalid(`${what} failed: ${problem}; mend its href or the option directory, or add an xi:fallback`);
      // An optional file that is absent is what a fallback is for, but Hadoop would have fetched a URL.
      if (!absent) this.report.add("IGNORED_INCLUDE", href, `${problem}; xi:fallback is used`);
      this.#visit(fallback.children, place);
      return;
    }
    const { file, directory, size, read } = found;
    if (place.files.includes(file)) invalid(`${what} makes a cycle; remove it`);
    this.#count(size, what);
    let bytes: Uint8Array;
    try {
      bytes = read();
    } catch (cause) {
      invalid(`${what} failed: the file cannot be read (${(cause as NodeJS.ErrnoException).code ?? ""})`, { cause });
    }
    this.#document(bytes, { where: show(file), directory, files: [...place.files, file] });
  }
}
