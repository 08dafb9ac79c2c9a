import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { ONE, P, full, load, loadRaw, messageOf } from "./support.js";

const directory = "test/fixtures/hadoop-xml";
const quirks = readFileSync(`${directory}/quirks.xml`, "utf8");
const xml = (...parts) => `<configuration>${parts.join("")}</configuration>`;
const limit = (value, more = "") =>
  `<property><name>${P}maximum-applications</name><value>${value}</value>${more}</property>`;
const withQueue = (...sources) => loadRaw([full(ONE), ...sources], { directory });

test("reads the quirks of real files", () => {
  expect(loadRaw(quirks)).toMatchObject({
    calculator: "dominant",
    maxApplications: 10000,
    warnings: [],
    queues: {
      a: { capacity: 33.333, accessiblePartitions: [], userWeights: { "r&d.lead": 0.5 } },
      b: { capacity: 33.333, accessiblePartitions: "*" },
      c: { capacity: 33.334 },
    },
  });
});

test.each([
  ["text with a byte order mark", `\uFEFF${quirks}`],
  ["text after a line break", `\n  ${quirks}`],
  ["UTF-8", Buffer.from(`\uFEFF${quirks}`)],
  ["UTF-16LE", Buffer.from(`\uFEFF${quirks}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${quirks}`, "utf16le").swap16()],
  ["UTF-16 without a mark", Buffer.from(quirks, "utf16le")],
])("%s", (_, input) => {
  expect(loadRaw(input)).toEqual(loadRaw(quirks));
});

test("follows a declared encoding", () => {
  const body = xml(`<property name="${P}root.a.user-settings.zoë.weight" value="0.5"/>`);
  const declared = Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${body}`, "latin1");
  expect(withQueue(declared).queues.a.userWeights).toEqual({ zoë: 0.5 });
  expect(messageOf(() => withQueue(Buffer.from(body, "latin1")))).toContain("save it in UTF-8");
});

test("UTF-16 with neither a mark nor a declaration is refused with the cause", () => {
  const bytes = Buffer.from(xml(), "utf16le");
  for (const each of [bytes, Buffer.from(bytes).swap16()]) {
    expect(messageOf(() => loadRaw(each))).toContain("UTF-16 without a byte order mark");
  }
});

test("the last value wins, unless it is empty or an earlier one is final", () => {
  const repeated = withQueue(xml(limit(1), limit(2), limit("")));
  expect(repeated.maxApplications).toBe(2);
  expect(repeated.warnings[0].message).toContain('"1" gives way to "2"');
  expect(withQueue(xml(limit(1)), xml(limit(2)))).toMatchObject({ maxApplications: 2, warnings: [] });
  const final = withQueue(xml(limit(1, "<final>true</final>")), full({ "maximum-applications": 2 }));
  expect(final.maxApplications).toBe(1);
  expect(final.warnings[0].message).toContain(`${P}maximum-applications has no effect: an earlier definition is final`);
});

test("includes are relative to the file that has them, and may fall back", () => {
  const options = loadRaw(readFileSync(`${directory}/including.xml`), { directory });
  expect(options).toMatchObject({ queues: { only: { weight: 3 } }, maxApplications: 77, warnings: [] });
  const url = pathToFileURL(`${directory}/parts/queues.xml`);
  expect(loadRaw(xml(`<xi:include href="${url}"/>`)).queues.only.weight).toBe(3);
  const remote = withQueue(xml(`<xi:include href="hdfs:/a.xml"><xi:fallback>${limit(5)}</xi:fallback></xi:include>`));
  expect(remote).toMatchObject({ maxApplications: 5, warnings: [{ code: "IGNORED_INCLUDE" }] });
});

test.each([
  ["capacity-scheduler.xml", "not its path"],
  ["<configuration>\n<property></configuration>", "not well-formed XML, at 2:"],
  ["<allocations/>", "must be <configuration>"],
  [xml(), `${P}root.queues must list`],
  [xml("<a>".repeat(100_000)), "more than 32 deep"],
  [xml("<xi:include/>"), "needs an href"],
  [xml('<xi:include href="absent.xml"/>'), "no such file"],
  [xml('<xi:include href="parts"/>'), "not a regular file"],
  [xml('<xi:include href="hdfs:/a.xml"/>'), "only local files"],
  [xml('<xi:include href="parts/cycle.xml"/>'), "makes a cycle"],
  [xml('<xi:include href="parts/capacity.xml"/>'.repeat(1001)), "limit of 1000 includes"],
  [`<!DOCTYPE c [<!ENTITY e SYSTEM "parts/capacity.xml">]>${xml("&e;")}`, "Entities are not expanded"],
  [[[]], "must be XML or an object"],
])("bad XML %#", (input, message) => {
  expect(messageOf(() => loadRaw(input, { directory }))).toContain(message);
});

test("${} reads variables, then keys, and the environment", () => {
  vi.stubEnv("FAIRLOT_TEST_SET", "4");
  vi.stubEnv("FAIRLOT_TEST_EMPTY", "");
  onTestFinished(() => vi.unstubAllEnvs());
  const expand = (text, variables) => loadRaw([full(ONE), xml(limit(text)), { n: 7, which: "n" }], { variables });
  expect(expand("${${which}}0")).toMatchObject({ maxApplications: 70, warnings: [] });
  expect(expand("${n}", { n: 8 }).maxApplications).toBe(8);
  const text = "${env.FAIRLOT_TEST_SET:-1}${env.FAIRLOT_TEST_EMPTY:-2}${env.FAIRLOT_TEST_EMPTY-9}${env.toString-3}";
  expect(expand(text).maxApplications).toBe(423);
  expect(load({ ...ONE, "root.a.default-node-label-expression": "${none}" }).queues.a.defaultPartition).toBe("${none}");
});

test("${} is bounded", () => {
  expect(messageOf(() => withQueue(xml(limit("${a}")), { a: "${b}", b: "${a}" }))).toContain(
    "more than 20 substitutions",
  );
  expect(messageOf(() => withQueue(xml(limit("${a}")), { a: "${a}".repeat(100_000) }))).toContain("limit of 16 MiB");
});
