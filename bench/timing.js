import { Bench } from "tinybench";

/** The median time of what `setUp` returns, each run on a new engine, and what that did. It may wrap its own bookkeeping in `untimed`. */
export async function measure(create, setUp, runs) {
  const bench = new Bench({ time: 0, iterations: runs, warmupTime: 0, warmupIterations: runs >> 1, throws: true });
  let outcome;
  bench.add(
    "run",
    async () => {
      const engine = await create();
      const timed = await setUp(engine);
      let start = performance.now();
      const untimed = (work) => {
        const pausedAt = performance.now();
        const result = work();
        start += performance.now() - pausedAt;
        return result;
      };
      outcome = await timed(untimed);
      const overriddenDuration = performance.now() - start;
      await engine.close?.();
      return { overriddenDuration };
    },
    { async: true },
  );
  const [task] = await bench.run();
  return { ms: task.result.latency.p50, outcome };
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Milliseconds that mean the same in every process. */
export const sharedClock = () => Number(process.hrtime.bigint()) / 1e6;

/** Runs that many, a few at a time. */
export function inLanes(lanes, count, runOne) {
  let started = 0;
  const lane = async () => {
    while (started < count) await runOne(started++);
  };
  return Promise.all(Array.from({ length: lanes }, lane));
}
