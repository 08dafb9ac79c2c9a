// For bundlers, which follow only imports, and drop the libraries that a program does not use.
import { getEncoding } from "encoding-sniffer/sniffer";
import { RE2JS } from "re2js";
import { SaxesParser } from "saxes";

export const loadRe2 = (): { RE2JS: typeof RE2JS } => ({ RE2JS });
export const loadSaxes = (): { SaxesParser: typeof SaxesParser } => ({ SaxesParser });
export const loadSniffer = (): { getEncoding: typeof getEncoding } => ({ getEncoding });
