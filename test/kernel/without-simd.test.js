import { expect, test } from "vitest";
import { simdBenchmarks } from "../../bench/simd.js";

// Each rejects if the kernel has an instruction with no scalar form, or if the builds' answers differ in any word.
test.each(["simd-quota", "simd-best-fit"])("%s decides the same without SIMD", async (name) => {
  await expect(simdBenchmarks[name](0.01)).resolves.toHaveProperty("SIMD off ms");
});
