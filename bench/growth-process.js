// A side of the growth benchmark: `PLACEMENT WARM_UP_SIZE SIZE`. It runs the busy cluster until it is ended, and
// prints for each run the spans of time that count, and how much it placed.
import { writeSync } from "node:fs";
import { createSchedulerSync } from "fairlot";
import { busyCluster } from "./scheduler-workloads.js";
import { sharedClock } from "./timing.js";

const [placement, warmUpSize, size] = process.argv.slice(2);

async function run(size) {
  const scheduler = createSchedulerSync({ ...busyCluster.options(size, placement), clock: () => 0 });
  const timed = await busyCluster.setUp(scheduler, size);
  const spans = [];
  let from = sharedClock();
  const placed = await timed((work) => {
    spans.push({ from, to: sharedClock() });
    const result = work();
    from = sharedClock();
    return result;
  });
  spans.push({ from, to: sharedClock() });
  scheduler.close();
  return { spans, placed };
}

await run(Number(warmUpSize));
for (;;) writeSync(1, `${JSON.stringify(await run(Number(size)))}\n`);
