import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** `npm run test:quick` leaves out the tests of the runtime, the command line and size, and draws fewer random cases. */
const QUICK = {
  exclude: [
    "test/{agent,cli,cluster,service,soak}/**",
    "test/{examples,package,playground}.test.js",
    "test/*/{memory,limits,large-cluster,crowded,without-simd}.test.js",
  ],
  env: { FAIRLOT_TEST_RUNS_FACTOR: process.env.FAIRLOT_TEST_RUNS_FACTOR ?? "0.25" },
};

export default defineConfig(({ mode }) => ({
  test: {
    include: ["test/**/*.test.js"],
    // By default a core is left idle, which on two cores runs one file at a time. Many tests also wait for processes.
    maxWorkers: availableParallelism() + 1,
    // It only ends a test that hangs. The longest properties take minutes on a slow machine whose cores are shared.
    testTimeout: 600_000,
    hookTimeout: 120_000,
    // Tests run the built package as Node loads it, since the worker and the kernel exist only there.
    // The models load so too, since Vite's loader turns each use of an import in their loops into a getter's call.
    server: { deps: { external: [/\/dist\//, /\/test\/reference\/(?!.*\.test\.js)/] } },
    ...(mode === "quick" && QUICK),
    // It installs from the registry, so `npm test` leaves it out.
    ...(mode === "embedding" && { include: ["test/embedding/*.check.js"] }),
  },
}));
