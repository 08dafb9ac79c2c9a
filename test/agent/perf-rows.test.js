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
