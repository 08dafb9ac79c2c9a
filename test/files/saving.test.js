// Files as other systems and people save them.
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { endpointFinder } from "../../dist/cli/remote/endpoints.js";
import { OTHERS, readSecret } from "../../dist/files/secret-file.js";
import { readTls } from "../../dist/runtime/service/tls.js";
import { KINDS } from "./readers.js";
import { scratchFile, scratchFolder } from "./scratch.js";

const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
const SAVINGS = {
  "by Notepad": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "by PowerShell": utf16,
  "in big-endian UTF-16": (text) => utf16(text).swap16(),
  "with CR alone": (text) => text.replaceAll("\n", "\r"),
  "with blank lines at the end": (text) => `${text}\n \n\n`,
};
const SECRET_SAVINGS = Object.entries({
  ...SAVINGS,
  "with space around each line": (text) => text.replace(/^.+$/gm, "  $& "),
  "with no last line break": (text) => text.trimEnd(),
});

describe.each(Object.entries(KINDS))("%s", (name, { read, sample }) => {
  test("gives the same however it is saved", async () => {
    const file = scratchFile(name, sample);
    const expected = JSON.stringify(await read(file));
    for (const [how, save] of Object.entries(SAVINGS)) {
      writeFileSync(file, save(sample));
      expect(JSON.stringify(await read(file)), how).toBe(expected);
    }
  });

  test("is refused in a code page, unless that touches only comments", async () => {
    const file = scratchFile(name, Buffer.from(sample.replace("œ", "é"), "latin1"));
    if (name === "trace.swf") expect(await read(file)).toHaveLength(2);
    else await expect(read(file)).rejects.toThrow(/save .* in UTF-8/);
  });
});

describe("the replacement character, U+FFFD, is text like any other", () => {
  const FORMS = Object.entries({ plain: (text) => text, ...SAVINGS, gzipped: (text) => gzipSync(text) });

  test.each(Object.keys(KINDS))("in %s", async (name) => {
    const { read, sample } = KINDS[name];
    const withLetter = (letter) => sample.replace(/[œéüë]/g, letter);
    const file = scratchFile(name, withLetter("\u2603"));
    const expected = JSON.stringify(await read(file)).replaceAll("\u2603", "\ufffd");
    for (const [how, save] of FORMS) {
      if (how === "gzipped" && name.endsWith(".xml")) continue;
      writeFileSync(file, save(withLetter("\ufffd")));
      expect(JSON.stringify(await read(file)), how).toBe(expected);
    }
  });

  test("in a header, and in a password", async () => {
    const [agent] = await KINDS["machines.csv"].read(scratchFile("m.csv", "id,cpus,rack \ufffd\na,1,r1\n"));
    expect(agent.attributes).toEqual({ rack: "r1" });
    expect(await password("a\ufffdb")).toBe("a\ufffdb");
  });

  test.each([0, 1, 2, 3])("and is told from a bad byte, %i bytes before the end of a piece", async (before) => {
    const start = "id,cpus,rack\na,1,".padEnd(2 ** 16 - before, "x");
    const read = (...bytes) =>
      KINDS["machines.csv"].read(scratchFile("m.csv", Buffer.concat([Buffer.from(start), Buffer.of(...bytes)])));
    expect((await read(0xef, 0xbf, 0xbd))[0].attributes.rack.at(-1)).toBe("\ufffd");
    await expect(read(0xe9, 0x78, 0x78, 0x78)).rejects.toThrow("m.csv:2: rack: this is not UTF-8 text");
    await expect(read(0xef, 0xbf)).rejects.toThrow("m.csv:2: rack: this is not UTF-8 text");
  });
});

function endpoint(flags) {
  const tokenFile = scratchFile("token", "t");
  return endpointFinder({ server: "https://localhost", workDir: scratchFolder(), tokenFile, ...flags })()[0];
}

function password(content) {
  const file = scratchFile("password", content);
  chmodSync(file, 0o600);
  return readSecret(file, OTHERS);
}

describe("a token or a password", () => {
  test.each(SECRET_SAVINGS)("saved %s", async (_, save) => {
    expect(await password(save("sé cret\n"))).toBe("sé cret");
    expect(endpoint({ tokenFile: scratchFile("token", save("abc.123\n")) }).token.secret).toBe("abc.123");
  });

  test.each([
    ["\n", /password: the file is empty$/],
    ["user\nsecret\n", /password: it must hold one line, and nothing else$/],
    [Buffer.from("sécret", "latin1"), /not UTF-8/],
  ])("%j is refused", async (content, message) => {
    await expect(password(content)).rejects.toThrow(message);
  });

  test("has a limit", async () => {
    await expect(password("x".repeat(2 ** 20 + 1))).rejects.toThrow("over the limit of 1 MiB");
    expect(() => endpoint({ tokenFile: "/dev/zero" })).toThrow("/dev/zero: the file is over the limit of 1 MiB");
  });
});

describe("PEM", () => {
  function pair() {
    const folder = scratchFolder();
    const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: folder, stdio: "pipe" });
    openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=localhost");
    const [cert, key] = ["cert", "key"].map((name) => readFileSync(join(folder, name), "utf8"));
    return { cert, key, openssl };
  }
  const tls = (cert, key) => readTls({ certFile: scratchFile("cert", cert), keyFile: scratchFile("key", key) });

  test.each(SECRET_SAVINGS)("saved %s", async (_, save) => {
    const { cert, key } = pair();
    expect(await tls(save(cert), save(key))).toMatchObject({ cert, key });
    expect(endpoint({ caFile: scratchFile("ca", save(cert)) }).ca).toBe(cert);
  });

  test("one file may have both, and notes", async () => {
    const { cert, key } = pair();
    const both = `Bag Attributes\n    friendlyName: mine\n${key}subject=CN = localhost\n${cert}`;
    expect((await tls(both, both)).cert).toContain(cert);
  });

  test("a fault is told with its file and cause", async () => {
    const { cert, key, openssl } = pair();
    const faults = [
      [key, cert, /cert: it holds no certificate, but "BEGIN PRIVATE KEY"/],
      [cert, cert, /key: it holds no private key/],
      [openssl("req -new -key key -subj /CN=a"), key, /cert: it holds no certificate, but "BEGIN CERTIFICATE REQUEST"/],
      [new X509Certificate(cert).raw, key, /cert: it is not in PEM form/],
      [cert.replaceAll("\n", " "), key, /cert: .* on a line of its own/],
      [cert.slice(0, 200), key, /cert: it is cut short/],
      [cert.replace(/\n.*\n/, "\n"), key, /cert: the certificate is damaged/],
      [cert, openssl("pkey -in key -aes256 -passout pass:secret"), /key: the key has a passphrase/],
      [cert, openssl("ec -in key -aes256 -passout pass:secret"), /key: the key has a passphrase/],
    ];
    for (const [badCert, badKey, message] of faults) await expect(tls(badCert, badKey)).rejects.toThrow(message);
  });
});

test("a list of pods is not taken for machines", async () => {
  const file = scratchFile("pods.csv", KINDS["pods.csv"].sample);
  await expect(KINDS["machines.csv"].read(file)).rejects.toThrow(/pods.csv:1: this is a list of openb's pods/);
});
