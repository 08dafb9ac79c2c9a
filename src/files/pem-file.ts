// OpenSSL's own words for these faults, such as "no start line", do not tell what to mend.
import { X509Certificate } from "node:crypto";
import { text as joined } from "node:stream/consumers";
import { MAX_SMALL_MIB } from "../system/bounded-read.js";
import { InputError } from "./input-error.js";
import { filledLinesOf } from "./small-file.js";
import { streamText } from "./text.js";

type Wanted = "CERTIFICATE" | "PRIVATE KEY";

const BEGIN = /^-----BEGIN ([A-Z\d ]{1,40})-----$/;

export async function readPem(file: string, wanted: Wanted): Promise<string> {
  return pemIn(file, await joined(streamText(file, MAX_SMALL_MIB)), wanted);
}

/** The text as OpenSSL wants it, however it was saved or pasted. */
export function pemIn(file: string, saved: string, wanted: Wanted): string {
  const lines = filledLinesOf(saved);
  const labels = lines.flatMap((line) => BEGIN.exec(line)?.[1] ?? []);
  const label = labels.find((each) => each.endsWith(wanted));
  const fault = (problem: string): InputError => new InputError({ file }, problem);
  if (labels.length === 0) {
    throw fault(`it is not in PEM form, which has "-----BEGIN ${wanted}-----" on a line of its own`);
  }
  if (label === undefined) throw fault(`it holds no ${wanted.toLowerCase()}, but "BEGIN ${labels[0] ?? ""}"`);
  if (!lines.includes(`-----END ${label}-----`)) throw fault(`it is cut short before "-----END ${label}-----"`);
  const text = `${lines.join("\n")}\n`;
  if (wanted === "CERTIFICATE" && !isCertificate(text)) throw fault("the certificate is damaged; copy it again");
  if (wanted === "PRIVATE KEY" && (label.startsWith("ENCRYPTED") || lines.includes("Proc-Type: 4,ENCRYPTED"))) {
    throw fault("the key has a passphrase; write it without one with: openssl pkey -in FILE -out NEW_FILE");
  }
  return text;
}

function isCertificate(text: string): boolean {
  try {
    new X509Certificate(text);
    return true;
  } catch {
    return false;
  }
}
