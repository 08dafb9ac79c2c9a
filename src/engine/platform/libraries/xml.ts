import { getEncoding } from "encoding-sniffer/sniffer";
import { SaxesParser } from "saxes";

export const loadSaxes = (): { SaxesParser: typeof SaxesParser } => ({ SaxesParser });
export const loadSniffer = (): { getEncoding: typeof getEncoding } => ({ getEncoding });
