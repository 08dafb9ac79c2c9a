import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests run the built package as Node loads it, since the worker and the kernel exist only there.
    server: { deps: { external: [/\/dist\//] } },
  },
});
