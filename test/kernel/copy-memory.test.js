import { expect, test } from "vitest";
import { copyMemory } from "../../dist/engine/kernel/copy-memory.js";
import { KernelInstance, kernelModule } from "../../dist/engine/kernel/instance.js";

const UNTOUCHED = 0xa5a5a5a5;

function copyOf(memory) {
  const target = new Uint32Array(memory.byteLength / 4).fill(UNTOUCHED);
  copyMemory(memory, target.buffer);
  return target;
}

// This notices a release of AssemblyScript that lays its heap out otherwise.
test("a copy leaves out the free end of a kernel's memory", () => {
  const kernel = new KernelInstance(kernelModule());
  // The room for a large batch is freed at the next small one.
  for (const length of [2 ** 21, 1]) kernel.reserve(length);
  const copy = copyOf(kernel.words.buffer);
  expect(copy.indexOf(UNTOUCHED)).toBeLessThan(copy.length / 2);
  expect(copy.lastIndexOf(UNTOUCHED)).toBe(copy.length - 3);
});

test("a copy has all of a memory that ends in anything else", () => {
  for (const cells of [new Uint32Array(64).fill(2), new Uint32Array(64).fill(8).with(-1, 2)]) {
    expect(copyOf(cells.buffer)).toEqual(cells);
  }
});
