import fc from "fast-check";
import { expect, test } from "vitest";
import { easyStarts } from "../reference/easy.js";
import { checkProperty } from "../support/random/property.js";
import { job, replay } from "./jobs.js";

const PROCESSORS = 8;

// Small numbers, so that many things happen at the same time.
const workloads = fc
  .array(
    fc.record({
      submit: fc.nat(60),
      run: fc.integer({ min: 1, max: 20 }),
      slack: fc.nat(15),
      size: fc.integer({ min: 1, max: PROCESSORS }),
    }),
    { maxLength: 30, size: "max" },
  )
  .map((jobs) =>
    jobs.map((each) => ({ ...each, estimate: each.run + each.slack })).sort((a, b) => a.submit - b.submit),
  );

test("with backfill, every job starts when a plain model of EASY starts it", () =>
  checkProperty(300, workloads, async (jobs) => {
    const trace = jobs.map(({ submit, run, size, estimate }, index) =>
      job(`j${index}`, submit, run, size, { estimateSeconds: estimate, user: `u${index % 3}` }),
    );
    const { spans } = await replay(PROCESSORS, trace, { backfill: true });
    const expected = easyStarts(PROCESSORS, jobs).map((start, index) => [start, start + jobs[index].run]);
    expect(trace.map(({ id }) => spans[id])).toEqual(expected);
  }));
