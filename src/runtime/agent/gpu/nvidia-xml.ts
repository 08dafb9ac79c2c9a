// The output of `nvidia-smi -q -x`, which is the only form that has minor numbers.
import { SaxesParser } from "saxes";
import { summarise } from "../../../system/programs.js";
import type { Gpu } from "../types.js";

const REPORT = "nvidia_smi_log";
const CARD = `${REPORT}/gpu`;
/** Any user chooses it, and nvidia-smi prints its bytes as they are. */
const PROCESS_NAME = /<process_name>[^]*?<\/process_name>(?=\s*(?:<used_memory>|<\/process_info>))/g;
const NOT_IN_XML = /[^\t\n\r\x20-\ufffd\u{10000}-\u{10ffff}]/gu;

/** In the order listed. Throws unless the text is a whole report. */
export function parseNvidiaXml(text: string): Gpu[] {
  const cards: Map<string, string>[] = [];
  const open: string[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name }) => {
    open.push(name);
    if (open[0] !== REPORT) parser.fail("not a report");
    if (open.join("/") === CARD) cards.push(new Map());
  });
  parser.on("closetag", () => open.pop());
  // By whole paths, since a MIG slice has elements of the same names.
  parser.on("text", (value) => {
    const path = open.join("/");
    if (path.startsWith(`${CARD}/`)) cards.at(-1)?.set(path.slice(CARD.length + 1), value.trim());
  });
  try {
    parser.write(text.replace(PROCESS_NAME, "").replace(NOT_IN_XML, "").trimStart()).close();
  } catch (cause) {
    throw new Error(`printed ${summarise(text.replace(/<[^>]*>[^<\n]*/g, "")) || "no whole report"}`, { cause });
  }
  return cards.map(toGpu);
}

function toGpu(fields: Map<string, string>, index: number): Gpu {
  const whole = (path: string, pattern: RegExp): number | undefined => {
    const digits = pattern.exec(fields.get(path) ?? "")?.[1];
    return digits === undefined ? undefined : Number(digits);
  };
  const uuid = fields.get("uuid") ?? "";
  if (!/^GPU-[\w-]+$/.test(uuid)) throw new Error(`gave no UUID for GPU ${index}, but "${summarise(uuid)}"`);
  return {
    index,
    uuid,
    name: fields.get("product_name"),
    minor: whole("minor_number", /^(\d+)$/),
    memoryMiB: whole("fb_memory_usage/total", /^(\d+) MiB$/),
    mig: fields.get("mig_mode/current_mig") === "Enabled",
  };
}
