import { loadSaxes, loadSniffer } from "#libraries/xml";
import { shorten } from "../engine/checks.js";
import { FairlotError } from "../engine/errors.js";
import { invalid } from "./report.js";

const MAX_DEPTH = 32;
const MAX_ELEMENTS = 1_000_000;

export interface XmlElement {
  /** Without its namespace prefix. */
  name: string;
  attributes: Readonly<Record<string, string | undefined>>;
  children: XmlElement[];
  /** Its own text, without its children's. */
  text: string;
}

function decode(bytes: Uint8Array, where: string): string {
  const { getEncoding } = loadSniffer();
  const encoding = getEncoding(bytes, { defaultEncoding: "utf-8" }).toLowerCase();
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    return invalid(`${where} cannot be read as ${encoding} text; save it in UTF-8`, { cause });
  }
}

/** The root element. The parser reads no DTD and so expands no entity but XML's own five. */
export function parseXml(input: string | Uint8Array, where: string): XmlElement {
  const text = typeof input === "string" ? input : decode(input, where);
  if (text.includes("\0")) invalid(`${where} is binary, or UTF-16 without a byte order mark; save it in UTF-8`);
  if (!text.trimStart().startsWith("<")) {
    invalid(`${where} is not XML; give the contents of a file, which start with "<", and not its path`);
  }
  const { SaxesParser } = loadSaxes();
  const parser = new SaxesParser();
  const document: XmlElement = { name: "", attributes: {}, children: [], text: "" };
  const open = [document];
  const addText = (piece: string): void => {
    (open.at(-1) ?? document).text += piece;
  };
  let elements = 0;
  parser.on("opentag", ({ name, attributes }) => {
    if (++elements > MAX_ELEMENTS) invalid(`${where} is over the limit of ${MAX_ELEMENTS} elements`);
    if (open.length > MAX_DEPTH) invalid(`${where} nests elements more than ${MAX_DEPTH} deep, at line ${parser.line}`);
    const element = { name: name.slice(name.indexOf(":") + 1), attributes, children: [], text: "" };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  try {
    // XML allows nothing before its declaration, but a template literal often starts with a line break.
    parser.write(text.replace(/^\s+(?=<\?xml\s)/, "")).close();
  } catch (cause) {
    if (cause instanceof FairlotError) throw cause;
    const fault = shorten((cause as Error).message);
    const advice = fault.includes("undefined entity") ? " Entities are not expanded; use ${name} or xi:include." : "";
    invalid(`${where} is not well-formed XML, at ${fault}${advice}`, { cause });
  }
  return document.children[0] ?? document;
}
