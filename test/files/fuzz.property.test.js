import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { FairlotError } from "fairlot";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KINDS } from "./readers.js";
import { scratchFolder } from "./scratch.js";

const RUNS = 100 * Number(process.env.FAIRLOT_TEST_RUNS_FACTOR ?? 1);

const VALUES = [
  ...["", "0", "-1", "-0", "0.0001", "1e12", "1e308", "1e999", "9".repeat(400), "0x10", "1,024", "NaN", ".inf", ".nan"],
  ...["null", "~", "true", "Infinity", "50%", "2w", "*", "root", "__proto__", "constructor", "toString", "\\ud800"],
  ...["[]", "{}", "[[]]", "[null]", "{ a: }", '{"a":null}', "{ toString: 1 }", '{"toString":1}', "[9-1]", "{a,a}"],
  ...["*big", "&big [*big]", "!!binary YQ==", "!!set { a }", "!!omap [a: 1]", "!!timestamp 2025-01-01", "!x y"],
  ...["${share}", "${env.PATH}", "&amp;", "&x;", "9999-99-99T99:99", "99999999999-00:00:00", "cpus:1e30", "gpus:0.5"],
];
const MARKS = [
  ..."\0\t\r\n \"'#,;|:=-.[]{}<>&*!?%\\\u00a0\ufeff😀",
  "\n---\n",
  "%YAML 1.1\n---\n",
  "<<: ",
  "- ",
  "]]>",
];

const place = fc.noBias(fc.nat(9999));
const edit = fc.oneof(
  { weight: 6, arbitrary: fc.record({ at: place, word: fc.noBias(fc.constantFrom(...VALUES)) }) },
  { weight: 2, arbitrary: fc.record({ at: place, whole: fc.noBias(fc.constantFrom(...VALUES)) }) },
  { weight: 2, arbitrary: fc.record({ at: place, wordFrom: place }) },
  { weight: 2, arbitrary: fc.record({ at: place, insert: fc.noBias(fc.constantFrom(...MARKS)) }) },
  fc.record({ at: place, insert: fc.string({ unit: "binary", maxLength: 3 }) }),
  fc.record({ at: place, length: fc.nat(40), times: fc.constantFrom(0, 0, 2, 700) }),
);
const packing = fc.oneof(
  { weight: 8, arbitrary: fc.constant({}) },
  fc.record({ gzip: fc.boolean(), utf16: fc.boolean(), cutAt: place, flipAt: place }, { requiredKeys: [] }),
);

function edited(text, { at, word, whole, wordFrom, insert, length, times }) {
  const pattern = whole === undefined ? /[\p{L}\w.]+/gu : /"[^"\n]*"|\[[^[\]\n]*\]|\{[^{}\n]*\}/g;
  const words = [...text.matchAll(pattern)];
  const splice = (start, count, added) => text.slice(0, start) + added + text.slice(start + count);
  const start = at % (text.length + 1);
  if (insert !== undefined) return splice(start, 0, insert);
  if (times !== undefined) return splice(start, length, text.slice(start, start + length).repeat(times));
  if (words.length === 0) return text;
  const target = words[at % words.length];
  return splice(target.index, target[0].length, word ?? whole ?? words[wordFrom % words.length][0]);
}

function packed(text, { gzip, utf16, cutAt, flipAt }) {
  const plain = utf16 ? Buffer.from(`\ufeff${text}`, "utf16le") : Buffer.from(text);
  const bytes = gzip ? gzipSync(plain) : plain;
  if (flipAt !== undefined && bytes.length > 0) bytes[flipAt % bytes.length] ^= 0x81;
  return bytes.subarray(0, cutAt === undefined ? undefined : cutAt % (bytes.length + 1));
}

test.each(Object.entries(KINDS))(
  "a damaged %s gives a value, or a short message that names the file",
  async (name, { read, sample }) => {
    const file = join(scratchFolder(), name);
    writeFileSync(file, sample);
    await read(file);
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), packing, async (edits, how) => {
        const text = edits.reduce(edited, sample);
        writeFileSync(file, packed(text, how));
        await read(file).catch((error) => {
          if (!(error instanceof FairlotError)) throw new Error(`${error.stack}\nfor:\n${text}`);
          expect(error, text).toMatchObject({ code: "INVALID_FILE", message: expect.stringContaining(file) });
          expect(error.message.length, error.message).toBeLessThan(2000);
        });
      }),
      { numRuns: RUNS },
    );
  },
  1000 * RUNS,
);
