import { expect, test } from "vitest";
import { parsePerfRows } from "../../dist/runtime/agent/perf/rows.js";

const parse = (...rows) => Object.fromEntries(parsePerfRows(rows.join("\n")));

test.for([
  "12.5,Task-Clock,a/b",
  "12.5,msec,task-clock,a/b",
  "12.5,msec,task-clock,a/b,12500000,100.00",
  "12.5,msec,task-clock,a/b,12500000,100.00,0.205,CPUs utilized",
  "12.5,msec,task-clock,a/b,12500000,100.00,,,,",
  "12.5,msec,task-clock,a/b,12500000,100.00,1,2,3,4,5,6",
])("the row %s is read", (row) => {
  expect(parse(row)).toEqual({ "a/b": { task_clock: 12.5 } });
});

test("what was not counted is 0, and what is not supported is left out", () => {
  expect(
    parse("<not counted>,msec,task-clock,a,0,100.00,,", "<not supported>,,cycles,a,0,100.00,,", "7,,faults,b,9,100.00"),
  ).toEqual({ a: { task_clock: 0 }, b: { faults: 7 } });
});

test("rows without an event are skipped", () => {
  expect(parse("", "# started on Monday", ",,,a,,,0.31,stalled cycles per insn", "5,,,a,1,100.00", "3,,cs,a")).toEqual({
    a: { cs: 3 },
  });
});

test("a hybrid CPU's kinds of core are summed under the name that was asked for", () => {
  const rows = [
    ["6744979", "cpu_core/cycles/"],
    ["1965552", "cpu_atom/cycles/"],
    ["6744979", "cpu_core/cycles/"],
    ["5", "cpu_core/branch-misses:u/"],
    ["<not counted>", "cpu_atom/branch-misses:u/"],
    ["2", "cpu_core/instructions/k"],
    ["1", "cpu_atom/instructions/k"],
  ].map(([count, name]) => `${count},,${name},a,1,100.00,,`);
  const events = ["cycles", "cpu_core/cycles/", "branch-misses:u", "instructions:k"];
  expect(parsePerfRows(rows.join("\n"), events).get("a")).toEqual({
    cycles: 8710531,
    "cpu_core/cycles/": 6744979,
    "branch_misses:u": 5,
    "instructions:k": 3,
  });
});
