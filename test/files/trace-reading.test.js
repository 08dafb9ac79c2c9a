import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { readTrace } from "fairlot/simulate";
import { describe, expect, test } from "vitest";
import { scratchFile, scratchFolder } from "./scratch.js";
import { lines, read, refusal, swfRow } from "./traces.js";

const TABLES = {
  csv: ["id,submitSeconds,durationSeconds,user,cpus", "a,0,1.5,José,2", "b,10,60,bob,0.5", "c,10,5,bob,1"],
  openb: [
    "name,cpu_milli,memory_mib,num_gpu,gpu_milli,creation_time,deletion_time",
    ...["a,1000,8,1,500,0,9.5", "b,2000,8,2,1000,5,20"],
  ],
  sacct: [
    "JobID,User,Submit,Elapsed,NCPUS",
    "9,ada,2025-01-31T14:05:00,00:10:00,4",
    "10,bob,2025-01-31T14:05:00,01:00,2",
  ],
};
const SAMPLES = {
  ...TABLES,
  sacct: TABLES.sacct.map((row) => row.replaceAll(",", "|")),
  swf: ["; MaxProcs: 4", swfRow({ job: 1, run: 1.5 }), swfRow({ job: 2, submit: 5 })],
  jsonl: [0, 5].map((at) =>
    JSON.stringify({ id: `é${at}`, submitSeconds: at, durationSeconds: 1, resources: "cpus:1" }),
  ),
};
const SAVINGS = {
  "with a BOM": (rows) => `\uFEFF${lines(...rows)}`,
  "with CRLF": (rows) => rows.join("\r\n"),
  "with CR": (rows) => rows.join("\r"),
  "as UTF-16": (rows) => Buffer.from(`\uFEFF${lines(...rows)}`, "utf16le"),
  gzipped: (rows) => gzipSync(lines(...rows)),
  "with blank rows": (rows) => `\n${rows.join("\n \n")}\n\n`,
  "out of order": ([first, ...rest]) => lines(first, ...rest.reverse()),
};
const TABLE_SAVINGS = {
  "with semicolons and decimal commas": (rows) => rows.map((row) => row.replaceAll(",", ";").replaceAll(".", ",")),
  "with tabs": (rows) => rows.map((row) => row.replaceAll(",", "\t")),
  "with quotes": (rows) => rows.map((row) => row.replace(/[^,]+/g, '"$&"')),
  "with a header in capitals": ([header, ...rows]) => [header.toUpperCase(), ...rows],
  "with a title": (rows) => ['Jobs of "January", all queues', "", ...rows],
  "with its header repeated": (rows) => [...rows, rows[0], ",,,"],
};

async function expectSameAs(format, content) {
  const [clean, other] = [await read(lines(...SAMPLES[format])), await read(content)];
  expect(other.summary.format).toBe(format);
  expect(other.jobs).toEqual(clean.jobs);
  expect(other.summary.agents).toEqual(clean.summary.agents);
}

describe.each(Object.keys(SAMPLES))("%s gives the same jobs", (format) => {
  test.each(Object.keys(SAVINGS))("%s", (saving) => expectSameAs(format, SAVINGS[saving](SAMPLES[format])));
});

describe.each(Object.keys(TABLES))("%s from a spreadsheet gives the same jobs", (format) => {
  test.each(Object.keys(TABLE_SAVINGS))("%s", (saving) =>
    expectSameAs(format, lines(...TABLE_SAVINGS[saving](TABLES[format]))),
  );
});

test.each([
  ["tabs", (row) => row.replaceAll(" ", "\t")],
  ["commas", (row) => row.replaceAll(" ", ",")],
  ["semicolons and decimal commas", (row) => row.replaceAll(" ", ";").replace(".", ",")],
  ["fractions of zero", (row) => row.replace(/(?<=^| )-?\d+(?= |$)/g, "$&.0")],
])("swf gives the same jobs with a title and %s", (_, change) => {
  const [header, ...rows] = SAMPLES.swf;
  return expectSameAs("swf", lines("Log of 1996", header, ...rows.map(change)));
});

describe("a file that cannot be read", () => {
  test.each([
    ["empty", "", /^the file is empty/],
    ["in Latin-1", Buffer.from(lines(...TABLES.csv), "latin1"), /^2: user: this is not UTF-8 text/],
    ["a gzip cut short", gzipSync(lines(...TABLES.csv)).subarray(0, -12), /^the gzip file is damaged or cut short/],
  ])("is %s", async (_, content, message) => {
    expect(await refusal(content)).toMatch(message);
  });

  test("is missing, a folder or a pipe", async () => {
    const folder = scratchFolder();
    execFileSync("mkfifo", [join(folder, "pipe")]);
    await expect(readTrace(join(folder, "none")).summary()).rejects.toThrow(/cannot read the file: no such file/);
    await expect(readTrace(folder).summary()).rejects.toThrow(/cannot read the file: .*directory/);
    await expect(readTrace(join(folder, "pipe")).summary()).rejects.toThrow(/cannot be a pipe; save it to a file/);
  });
});

describe("streaming", () => {
  const longSwf = (count) => Array.from({ length: count }, (_, job) => swfRow({ job, submit: job }));

  test("rows far out of order come sorted, and the summary tells how far", async () => {
    const submits = Array.from({ length: 500 }, (_, index) => (index * 37) % 101);
    const { jobs, summary } = await read(lines(...submits.map((submit, job) => swfRow({ job, submit }))));
    const expected = [...submits.entries()].sort((a, b) => a[1] - b[1]).map(([job]) => String(job));
    expect(jobs.map(({ id }) => id)).toEqual(expected);
    expect(summary.disorderSeconds).toBe(100);
  });

  test("lines are counted across the pieces of a file", async () => {
    expect(await refusal([...longSwf(5000), "oops"].join("\r\n"))).toMatch(/^5001: expected the 18 numbers/);
  });

  test("the first job of a sorted file comes before its end is read", async () => {
    const file = scratchFile("trace", lines(...longSwf(10_000)));
    const trace = readTrace(file);
    await trace.summary();
    writeFileSync(file, "oops\n", { flag: "a" });
    const jobs = trace[Symbol.asyncIterator]();
    expect((await jobs.next()).value.id).toBe("0");
    await jobs.return();
  });

  test("a summary can be aborted, and asked for again", async () => {
    const trace = readTrace(scratchFile("trace", lines(...longSwf(3))));
    await expect(trace.summary({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
    expect((await trace.summary()).jobs).toBe(3);
  });
});
