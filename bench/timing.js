import { Bench } from "tinybench";

/** The median time of what `setUp` returns, each run on a new engine, and what that did. */
export async function measure(create, setUp, runs) {
  const bench = new Bench({ time: 0, iterations: runs, warmupTime: 0, warmupIterations: runs >> 1, throws: true });
  let outcome;
  bench.add(
    "run",
    async () => {
      const engine = await create();
      const timed = await setUp(engine);
      const start = performance.now();
      outcome = await timed();
      const overriddenDuration = performance.now() - start;
      await engine.close?.();
      return { overriddenDuration };
    },
    { async: true },
  );
  const [task] = await bench.run();
  return { ms: task.result.latency.p50, outcome };
}
