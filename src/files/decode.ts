import { TextDecoder } from "node:util";
import { getEncoding } from "encoding-sniffer";

/** UTF-8, unless a byte order mark says UTF-16. */
export const ENCODING = { transportLayerEncodingLabel: "utf-8" };

/** No text file has it, so it also stands for bytes that are not valid text. */
export const NOT_TEXT = "\0";
export const NOT_TEXT_PROBLEM = "this is not UTF-8 text; save the file as plain text in UTF-8";

/**
 * Marks bad bytes and goes on, so that a reader can name their line and column, or skip them in a comment.
 * A decoder's own mark, U+FFFD, may be in valid text too, and only a strict decoder tells the two apart.
 */
export async function* decode(chunks: AsyncIterable<Buffer>): AsyncGenerator<string, void> {
  let lenient: TextDecoder | undefined;
  let strict: TextDecoder | undefined;
  let isValid = true;
  const textOf = (chunk: Buffer, stream: boolean): string => {
    lenient ??= new TextDecoder(getEncoding(chunk, ENCODING));
    strict ??= new TextDecoder(lenient.encoding, { fatal: true });
    try {
      if (isValid) strict.decode(chunk, { stream });
    } catch {
      isValid = false;
    }
    const text = lenient.decode(chunk, { stream });
    return isValid ? text : text.replaceAll("\uFFFD", NOT_TEXT);
  };
  for await (const chunk of chunks) yield textOf(chunk, true);
  yield textOf(Buffer.alloc(0), false);
}
