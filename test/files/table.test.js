import { describe, expect, test } from "vitest";
import { readTable } from "../../dist/files/table.js";
import { scratchFile } from "./scratch.js";

const JOBS = {
  description: "job and seconds",
  matches: (keys) => keys.includes("job") && keys.includes("seconds"),
  rowReader: ({ columns }) => {
    const [job, seconds] = ["job", "seconds"].map((key) => columns.find((column) => column.key === key));
    return (row) => ({ line: row.line, job: row.text(job), seconds: row.number(seconds) });
  },
};

async function read(content) {
  const rows = [];
  for await (const row of readTable(scratchFile("jobs.csv", content), JOBS)) rows.push(row);
  return rows;
}

describe("a table as people save it", () => {
  const plain = "job,seconds\nzoë,1.5\nb,20\n";
  test.each(
    Object.entries({
      plain,
      "semicolons and decimal commas": "job;seconds\nzoë;1,5\nb;20\n",
      tabs: plain.replaceAll(",", "\t"),
      bars: plain.replaceAll(",", "|"),
      "a byte order mark": `\uFEFF${plain}`,
      "UTF-16LE": Buffer.from(`\uFEFF${plain}`, "utf16le"),
      "UTF-16BE": Buffer.from(`\uFEFF${plain}`, "utf16le").swap16(),
      CRLF: plain.replaceAll("\n", "\r\n"),
      CR: plain.replaceAll("\n", "\r"),
      "mixed line ends and none at the end": "job,seconds\r\nzoë,1.5\nb,20",
      "other letter case and order": "SECONDS,Job\n1.5,zoë\n20,b\n",
      "a title with a stray quote": `Jobs, 19" racks\n\n${plain}`,
      "Excel's sep line": "sep=;\njob;seconds\nzoë;1,5\nb;20\n",
      "blank rows and notes": "job,seconds\n\nzoë,1.5\n,\n  \n# later\nb,20\n\n",
      "spaces and quotes": ' "job" , seconds \n " zoë" , "1,5"\nb\u00a0, 20 \n',
      "trailing delimiters": "job,seconds\nzoë,1.5,,\nb,20,\n",
      "a repeated header": "job,seconds\nzoë,1.5\njob,seconds\nb,20\n",
    }),
  )("%s", async (_, content) => {
    expect(await read(content)).toMatchObject([
      { job: "zoë", seconds: 1.5 },
      { job: "b", seconds: 20 },
    ]);
  });
});

test("lines count titles, blank rows and line breaks inside cells", async () => {
  const rows = await read('Title\r\n\r\njob,seconds\r\n"a\r\nb",1\r\n\r\nc,2\r\n');
  expect(rows.map(({ line }) => line)).toEqual([4, 7]);
});

test("rows come before the rest of a long file is parsed", async () => {
  const file = scratchFile("jobs.csv", `job,seconds\n${"é,1\n".repeat(200_000)}"open`);
  let rows = 0;
  const readAll = async () => {
    for await (const { job } of readTable(file, JOBS)) rows += job === "é" ? 1 : NaN;
  };
  await expect(readAll()).rejects.toThrow('jobs.csv:200002: a quote (") is never closed');
  expect(rows).toBeGreaterThan(150_000);
});

test.each([
  ["", "jobs.csv: the file is empty; expected a header with job and seconds"],
  ["\na,1\n", 'jobs.csv:2: expected a header with job and seconds, but found "a,1"'],
  ["job,seconds\na,1,5\n", "jobs.csv:2: the row has 3 cells and the header 2"],
  ["job,seconds\na,1\nb,soon\n", 'jobs.csv:3: seconds: "soon" is not a number'],
  ["job;seconds\na;1.500\n", 'jobs.csv:2: seconds: "1.500" is ambiguous'],
  ['job,seconds\na,1\n"b,2\nc,3\n', 'jobs.csv:3: a quote (") is never closed'],
  ['job,seconds\na"b,1\n', 'jobs.csv:2: a quote (") is in the middle of a cell'],
  [Buffer.from("job,seconds\nzoë,1\n", "latin1"), "jobs.csv:2: job: this is not UTF-8 text"],
  [Buffer.from("PK\x03\x04\0\0"), "jobs.csv:1: this is not UTF-8 text"],
])("a fault names its line and cause (%#)", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("a row has a size limit", async () => {
  await expect(read(`job,seconds\n${"a".repeat(2 ** 21)},1\n`)).rejects.toThrow(
    "jobs.csv:2: the row is over the limit",
  );
});
