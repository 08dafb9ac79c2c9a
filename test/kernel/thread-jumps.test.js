import asc from "assemblyscript/asc";
import { expect, test } from "vitest";
import ThreadJumps from "../../scripts/thread-jumps.mjs";

/** Every test of a bit, and every branch, leaves a mark, so that a step skipped, repeated or moved changes the result. */
const SOURCE = `
  let bits = 0;
  let trail: u32 = 0;
  function mark(step: i32): i32 { trail = trail * 31 + step + 1; return step; }
  function bit(at: i32): bool { return ((bits >> mark(at)) & 1) != 0; }
  @inline function returnsEarly(): bool {
    if (bit(0)) return bit(1);
    for (let at = 2; at < 4; at++) if (bit(at) && !bit(at + 1)) return true;
    return false;
  }
  @inline function switches(): bool {
    switch (bits & 3) { case 0: return bit(2) || bit(3); case 1: return true; default: return !bit(4); }
  }
  @inline function withinOtherExpressions(): bool {
    memory.fill(0, bit(0) && bit(1) ? 7 : 9, bit(2) || bit(3) ? 1 : 2);
    return i32x4.extract_lane(i32x4.shl(i32x4.splat(load<u8>(1)), returnsEarly() ? 1 : 2), 0) > 20;
  }
  export function run(given: i32): u32 {
    memory.grow(1 - memory.size());
    store<u16>(0, 0);
    bits = given;
    trail = 0;
    if ((bit(0) && bit(1)) || !(bit(2) || bit(3))) mark(10); else mark(11);
    mark(returnsEarly() && bit(5) ? 12 : 13);
    if (bit(4) ? switches() : !returnsEarly()) mark(14);
    if (withinOtherExpressions()) mark(15);
    let rounds = 0;
    do mark(16); while (++rounds < 3 && (bit(rounds) || switches()));
    if (bit(5) || bit(0)) return trail; else return ~trail;
  }`;

async function compile(transforms) {
  let binary;
  const args = ["main.ts", "--outFile", "main.wasm", "--runtime", "stub", "--enable", "simd", "-O3"];
  const { error, stderr } = await asc.main(args, {
    readFile: (name) => (name === "main.ts" ? SOURCE : null),
    writeFile: (_, contents) => void (binary = contents),
    listFiles: () => [],
    transforms,
  });
  expect(error, stderr.toString()).toBeNull();
  const { run } = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports;
  return { binary, results: Array.from({ length: 64 }, (_, bits) => run(bits)) };
}

test("threading jumps changes the code, and neither a result nor the order of effects", async () => {
  const [plain, threaded] = [await compile([]), await compile([ThreadJumps])];
  expect(threaded.binary).not.toEqual(plain.binary);
  expect(new Set(plain.results).size).toBeGreaterThan(32);
  expect(threaded.results).toEqual(plain.results);
});
