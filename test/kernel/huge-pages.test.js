import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";

/** In a process of its own, it loads that many agents. Returns the MiB that are marked for huge pages, and the offers. */
function load(agents, nodeOptions = []) {
  const script = `
    import { readFileSync } from "node:fs";
    import { createAllocatorSync } from "fairlot";
    const markedKiB = () => [...readFileSync("/proc/self/smaps", "utf8").matchAll(/^Size: +(\\d+)[^]*?^VmFlags:(.*)/gm)]
      .reduce((sum, [, size, flags]) => sum + (flags.includes(" hg") ? Number(size) : 0), 0);
    const before = markedKiB();
    const allocator = createAllocatorSync();
    for (let i = 0; i < ${agents}; i++) allocator.addAgent({ id: "a" + i, resources: { cpus: 1, mem: 64 + i } });
    allocator.addFramework({ id: "f", roles: ["r"] });
    const offers = allocator.allocate().length;
    console.log(JSON.stringify({ markedMiB: (markedKiB() - before) / 1024, offers }));`;
  const args = [...nodeOptions, "--input-type=module", "--eval", script];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

describe.runIf(existsSync("/sys/kernel/mm/transparent_hugepage"))("huge pages", () => {
  test("a large kernel asks for them", () => {
    const { markedMiB, offers } = load(300_000);
    expect(offers).toBe(300_000);
    expect(markedMiB).toBeGreaterThanOrEqual(64);
  });

  test("a small one does not", () => {
    expect(load(1000)).toEqual({ markedMiB: 0, offers: 1000 });
  });

  test("where koffi cannot load, a large one works without them", () => {
    expect(load(300_000, ["--no-addons"])).toEqual({ markedMiB: 0, offers: 300_000 });
  });
});
