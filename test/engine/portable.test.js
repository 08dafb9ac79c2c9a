// The engine as a bundle for browsers has it. test/embedding runs whole programs in the real runtimes.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import * as installed from "fairlot";
import { afterAll, describe, expect, test } from "vitest";
import * as node from "../../dist/engine/platform/node.js";
import * as portable from "../../dist/engine/platform/portable.js";
import { startThread } from "../../dist/engine/platform/threads/worker-threads.js";

const NO_SUCH_OP = 999;

const folder = mkdtempSync(join(tmpdir(), "fairlot-portable-"));
afterAll(() => rmSync(folder, { recursive: true }));
const contents = 'export * from "./index.js"; export * from "./engine/kernel/worker-channel.js";';
const outfile = join(folder, "bundle.cjs");
await build({ stdin: { contents, resolveDir: "dist" }, bundle: true, format: "cjs", outfile });
const bundled = createRequire(import.meta.url)(outfile);

describe("the portable platform", () => {
  test("has the exports of Node's", () => {
    expect(Object.keys(portable)).toEqual(Object.keys(node));
  });

  test.each([0, 1, 2 ** 14, 100_000])("deflates and inflates %i bytes as Node does", (length) => {
    const bytes = randomBytes(length);
    expect(bytes.equals(portable.inflate(node.deflate(bytes), length))).toBe(true);
    expect(bytes.equals(node.inflate(portable.deflate(bytes), length + 1))).toBe(true);
  });

  test("refuses what inflates past the limit, or is cut short", () => {
    const packed = node.deflate(new Uint8Array(100_000));
    expect(() => portable.inflate(packed, 99_999)).toThrow(/more than 99999 bytes/);
    expect(() => portable.inflate(packed.subarray(0, 100), 100_000)).toThrow(/unexpected EOF/);
  });

  test("shows any value, and runs none of its code", () => {
    const cycle = { "a b": [1n, "x\n", null], map: new Map(), bare: Object.create(null) };
    cycle.self = [[cycle]];
    Object.defineProperty(cycle, "trap", { enumerable: true, get: () => expect.unreachable() });
    expect(portable.inspectOnOneLine(cycle)).toBe(
      '{ "a b": [ 1n, "x\\n", null ], map: [Map], bare: {}, self: [ [ [Object] ] ], trap: [Getter] }',
    );
  });
});

describe("a bundle for browsers", () => {
  test("opens Node's snapshots, and Node opens its own", async () => {
    const first = installed.createSchedulerSync();
    first.addAgent({ id: "a", resources: "cpus:3" });
    const second = await bundled.createScheduler({ restore: first.snapshot() });
    const third = installed.createSchedulerSync({ restore: await second.snapshot() });
    expect(third.agents().map(({ id, total }) => [id, total.get("cpus")])).toEqual([["a", 3]]);
  });

  test("answers many batches in order, and a cycle that comes in parts", async () => {
    const offersOf = async (allocator) => {
      for (let i = 0; i < 5000; i++) allocator.addAgent({ id: `a${i}`, resources: { cpus: 1, mem: 64 + i } });
      allocator.addFramework({ id: "f", roles: ["r"] });
      const [offers] = await Promise.all([allocator.allocate(), allocator.close()]);
      return offers.map(({ agentId, resources }) => `${agentId} ${resources}`);
    };
    const expected = await offersOf(installed.createAllocatorSync({ seed: 1 }));
    expect(expected).toHaveLength(5000);
    expect(await offersOf(await bundled.createAllocator({ seed: 1 }))).toEqual(expected);
  });

  test("fails every call after a trap", async () => {
    const channel = await bundled.WorkerChannel.open();
    channel.commands.push(NO_SUCH_OP);
    const trapped = channel.call(() => "read");
    channel.flush();
    const outcomes = await Promise.allSettled([trapped, channel.call(() => "read")]);
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual(["ENGINE_FAILED", "ENGINE_FAILED"]);
    await channel.close();
  });

  test("says that it cannot include a file", () => {
    const xml = '<configuration><xi:include href="package.json"/></configuration>';
    expect(() => bundled.hadoopOptions(xml)).toThrow(/files are read only in Node, Deno and Bun/);
  });
});

describe("a thread without piscina", () => {
  const source = "var program = { default: (task) => (task === 'exit' ? process.exit() : task.repeat(2)) }";

  test("answers in order, and outlives a task that throws", async () => {
    const thread = await startThread({ source, onEnd: () => undefined });
    const outcomes = await Promise.allSettled(["a", 1, "b"].map((task) => thread.run(task)));
    expect(outcomes.map(({ value, reason }) => value ?? reason.name)).toEqual(["aa", "TypeError", "bb"]);
    await thread.stop();
    await expect(thread.run("c")).rejects.toThrow(/was stopped/);
  });

  test("that dies rejects its tasks, and says so", async () => {
    const causes = [];
    const thread = await startThread({ source, onEnd: ({ message }) => causes.push(message) });
    const outcomes = await Promise.allSettled([thread.run("exit"), thread.run("a")]);
    expect([...outcomes.map(({ reason }) => reason.message), ...causes]).toEqual(
      Array(3).fill("its worker thread died"),
    );
  });
});
