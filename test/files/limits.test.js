// The limits in docs/cli.md. Where a reader would take quadratic time, these sizes make that a hang.
import { spawnSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readTable } from "../../dist/files/table.js";
import { MAIN } from "../cli/run.js";
import { KINDS } from "./readers.js";
import { scratchFile, scratchFolder } from "./scratch.js";
import { swfRow } from "./traces.js";

const MIB = 2 ** 20;
const read = (name, content) => KINDS[name].read(scratchFile(name, content));
const many = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join("");

describe.each(Object.keys(KINDS))("as a %s", (name) => {
  test.each([
    ["/dev/zero", /over the limit|not UTF-8|cannot be a pipe/],
    ["/", /cannot read the file: .*directory/],
  ])("%s is refused", async (target, message) => {
    const file = join(scratchFolder(), name);
    symlinkSync(target, file);
    await expect(KINDS[name].read(file)).rejects.toThrow(message);
  });
});

test.each([
  ["cluster.yaml", 8],
  ["jobs.yaml", 8],
  ["queues.yaml", 8],
  ["service.yaml", 8],
  ["capacity-scheduler.xml", 32],
  ["machines.csv", 512],
])("a %s may have %i MiB", async (name, maxMiB) => {
  const file = scratchFile(name, KINDS[name].sample);
  truncateSync(file, maxMiB * MIB + 1);
  await expect(KINDS[name].read(file)).rejects.toThrow(`the file is over the limit of ${maxMiB} MiB`);
});

describe("YAML", () => {
  const nested = (depth, leaf) =>
    `queues: ${"{ q: { queues: ".repeat(depth - 1)}{ q: ${leaf} }${" } }".repeat(depth - 1)}`;
  const chain = (count, value) => `a0: &a0 {}\n${many(count, (i) => `a${i + 1}: &a${i + 1} ${value(`*a${i}`)}\n`)}`;

  test.each([
    ["brackets", "[".repeat(MIB), /:1: .*limit of 600 levels/],
    ["dashes", "- ".repeat(MIB), /:1: .*limit of 600 levels/],
    ["depth by aliases", chain(600, (alias) => `[${alias}]`), /:600: .*limit of 600 levels, with its aliases/],
    ["aliases of aliases", chain(30, (alias) => `[${`${alias}, `.repeat(9)}]`), /:8: .*limit of 2000000 values/],
    ["merges of merges", chain(30, (alias) => `{ <<: [${`${alias}, `.repeat(9)}] }`), /limit of 2000000 values/],
    ["aliases of a long text", `a: &a ${"x".repeat(MIB)}\nb: [${"*a, ".repeat(64)}]`, /:2: .*limit of 64 MiB/],
    ["commas", `[${",".repeat(3 * MIB)}`, /limit of 2000000 values/],
    ["faults", "]".repeat(4 * MIB), /:1: not valid YAML/],
    ["queues that nest too deep", nested(299, "{}"), /nested more than 256 deep/],
    ["a fault in the deepest queue", nested(256, "{ weight: x }"), /queues\.q\..*weight/],
    [
      "a fault in the last queue",
      `queues:\n${many(5000, (i) => ` q${i}:\n`)} z: { weight: x }`,
      /:5002: queues.z.weight/,
    ],
  ])("refuses %s", async (_, content, message) => {
    await expect(read("queues.yaml", content)).rejects.toThrow(message);
  });

  test("takes queues as deep as the scheduler does", async () => {
    expect(JSON.stringify(await read("queues.yaml", nested(256, "{}"))).match(/"q"/g)).toHaveLength(256);
  });

  test("a count is checked before anything is made", async () => {
    await expect(read("cluster.yaml", "agents: [{ id: a, count: 1e12, resources: cpus:1 }]")).rejects.toThrow(
      /to 1000000,/,
    );
    await expect(read("machines.csv", "id,count,cpus\na,1e12,1")).rejects.toThrow(
      /:2: count: .*limit of 1000000 agents/,
    );
    const job = "  - { command: [a], resources: cpus:1, count: 100000 }\n";
    await expect(read("jobs.yaml", `jobs:\n${job.repeat(11)}`)).rejects.toThrow(/:12: .*limit of 1000000 tasks/);
    const jobs = `jobs: [&j { command: [a] }${", *j".repeat(100_000)}]`;
    await expect(read("jobs.yaml", jobs)).rejects.toThrow(/jobs: .*limit of 100000$/);
  });

  test("a faulty line of a config is searched for a password once", async () => {
    await expect(read("service.yaml", `x: ${"://".repeat(MIB)}`)).rejects.toThrow(/x: unknown key/);
  });
});

test("a message stays short, and keeps its cause", async () => {
  const content = `id,cpus${"x".repeat(9000)}\na,1GiB`;
  await expect(read("machines.csv", content)).rejects.toThrow(/:2: cpusx+…x+: "1GiB" is not in a known unit.{1,1200}$/);
});

test("XML may have a million elements", async () => {
  const content = `<configuration>${"<a/>".repeat(1_000_000)}</configuration>`;
  await expect(read("capacity-scheduler.xml", content)).rejects.toThrow("over the limit of 1000000 elements");
});

describe("a table", () => {
  test.each([
    ["columns", `id,${many(1000, (i) => `c${i},`)}\n`, /:1: .*limit of 1000 columns/],
    ["a header that is too long", `id,cpus,${"x".repeat(70_000)},mem\na,1,1,1`, /:1: .*first 64 KiB/],
    ["a header that is too far down", `${"title\n".repeat(101)}id,cpus\na,1`, /:1: expected a header/],
    ["a long cell", `id,cpus\n\n${"x".repeat(MIB + 9)},1`, /:3: .*limit of 1 MiB/],
    ...[",", " ", "\n"].map((mark) => [
      JSON.stringify(mark),
      `id,cpus\na,1\n${mark.repeat(5 * MIB)}`,
      /:3: no row ends/,
    ]),
  ])("is refused for %s", async (_, content, message) => {
    await expect(read("machines.csv", content)).rejects.toThrow(message);
  });

  test("may have all of a spreadsheet's empty columns", async () => {
    const padding = ",".repeat(16_382);
    expect(await read("machines.csv", `id,cpus${padding}\na,1${padding}\nb,1`)).toMatchObject([
      { id: "a" },
      { id: "b" },
    ]);
  });

  test("may have as many lines and, once unpacked, as much text as its format allows", async () => {
    const firstOf = (content) => {
      const format = { matches: () => true, limits: { maxMiB: 1, maxLines: 5 }, rowReader: () => (row) => row.line };
      return readTable(scratchFile("t", content), format).next();
    };
    expect(await firstOf("a\n\n\n\nb")).toMatchObject({ value: 5 });
    await expect(firstOf("a\n\n\n\n\nb")).rejects.toThrow(":6: the file is over the limit of 5 lines");
    await expect(firstOf(gzipSync(`a${"\n".repeat(MIB)}b`))).rejects.toThrow("over the limit of 1 MiB");
  });
});

describe("a trace", () => {
  const gap = " ".repeat(MIB - 200);
  const sacct = (tres) => `JobID|Submit|Elapsed|AllocTRES\n1|2025-01-31T14:05:00|10|${tres}`;

  test.each([
    ["a gzip bomb", gzipSync(`${swfRow({})}\n${`${gap}\n`.repeat(20)}`), /limit of 200 times its size/],
    ["an endless line", `${swfRow({})}\n${"1".repeat(2 * MIB)}`, /:2: the line is over the limit of 1 MiB/],
    ["a line of spaces", `${swfRow({})}\n1${gap}2`, /:2: expected the 18 numbers/],
    ["too many processors", swfRow({ requested: 1e12 }), /:1: count must be a whole number/],
    ["too many nodes", sacct("cpu=9000000000,node=9000000000"), /:2: count must be a whole number/],
    ["milliseconds", "submit,duration,cpus\n1738332300000,1,1", /:2: .*limit of 10\^12; is the time in a smaller unit/],
    ["an endless job", '{"submitSeconds":0,"durationSeconds":1e300,"resources":"cpus:1"}', /:1: .*limit of 10\^12/],
  ])("is refused for %s", async (_, content, message) => {
    await expect(read("trace.csv", content)).rejects.toThrow(message);
  });

  test.each([
    [sacct(`cpu=1,${"a".repeat(MIB - 200)}`), "cpus:1;mem:0;gpus:0"],
    [sacct(`cpu=1,${many(50_000, (i) => `gres/gpu:${i}=1,`)}`), "cpus:1;mem:0;gpus:50000"],
    [`name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\na,1000,1,1,1000,a${gap}|b`, "cpus:1;mem:1;gpus:1"],
  ])("may have a long cell: %#", async (content, resources) => {
    expect(await read("trace.csv", content)).toMatchObject([{ asks: [{ resources }] }]);
  });

  test("that is too far out of order is refused before the memory is full", () => {
    const rows = many(200_000, (job) => `${swfRow({ job, submit: 200_000 - job })}\n`);
    const trace = scratchFile("t.swf", `; MaxProcs: 1\n${rows}`);
    const args = ["--max-old-space-size=128", MAIN, "simulate", "--trace", trace];
    expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/199999 s out of order, .* limit of \d+ jobs .*sort the file/),
    });
  });
});
