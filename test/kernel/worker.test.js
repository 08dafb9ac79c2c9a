import { spawnSync } from "node:child_process";
import { createAllocator } from "fairlot";
import { describe, expect, test } from "vitest";
import { openAllocatorSync } from "../../dist/engine/allocator/create.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { WorkerChannel } from "../../dist/engine/kernel/worker-channel.js";

const NO_SUCH_OP = 999;

function runProgram(source) {
  return spawnSync(process.execPath, ["--input-type=module", "-e", source], { encoding: "utf8", timeout: 60_000 });
}

async function createWithWorker() {
  const started = new Promise((resolve) => process.once("worker", resolve));
  return [await createAllocator(), await started];
}

describe("a worker", () => {
  test("keeps the process alive for calls under way, and no longer", () => {
    const { status, stdout, stderr } = runProgram(`
      import { createAllocator } from "fairlot";
      await createAllocator();
      const allocator = await createAllocator();
      allocator.addAgent({ id: "a", resources: "cpus:1" });
      allocator.addFramework({ id: "f", roles: ["r"] });
      setTimeout(() => allocator.allocate().then((offers) => console.log(offers.length)), 20);
    `);
    expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: "1\n", stderr: "" });
  });

  test("is stopped when its engine is dropped without close", () => {
    const { stdout } = runProgram(`
      import { setFlagsFromString } from "node:v8";
      import { runInNewContext } from "node:vm";
      import { createAllocator } from "fairlot";
      setFlagsFromString("--expose-gc");
      const timer = setInterval(runInNewContext("gc"), 20);
      process.once("worker", (worker) => worker.on("exit", () => console.log("stopped", clearInterval(timer) ?? "")));
      await (await createAllocator()).allocate();
    `);
    expect(stdout.trim()).toBe("stopped");
  });

  test("carries batches and results of any size, and any number at once, in order", async () => {
    const allocator = await createAllocator();
    const ports = `ports:[${Array.from({ length: 9000 }, (_, i) => `${3 * i}-${3 * i + 1}`)}]`;
    const calls = Array.from({ length: 20_000 }, (_, i) => [
      allocator.addAgent({ id: `a${i}`, resources: i % 5000 === 0 ? ports : "cpus:1" }),
      i % 2500 === 0 ? allocator.agents().then((agents) => agents.length) : undefined,
    ]);
    const counts = (await Promise.all(calls.flat())).filter((count) => count !== undefined);
    expect(counts).toEqual([1, 2501, 5001, 7501, 10_001, 12_501, 15_001, 17_501]);
    expect((await allocator.agents())[5000].total.get("ports")).toBe(18_000);
    await allocator.close();
  });

  test("that dies fails the calls under way and all later ones", async () => {
    const [allocator, worker] = await createWithWorker();
    await allocator.addAgent({ id: "a", resources: "cpus:1" });
    const stopped = worker.terminate();
    await expect(allocator.agents()).rejects.toMatchObject({ code: "ENGINE_FAILED", message: /worker thread died/ });
    await stopped;
    await expect(allocator.decline(1)).rejects.toMatchObject({ code: "ENGINE_FAILED" });
    await expect(allocator.close()).resolves.toBeUndefined();
  });
});

describe("a trap in the kernel", () => {
  test("fails the engine in the calling thread", () => {
    const channel = new DirectChannel();
    const allocator = openAllocatorSync(channel);
    channel.commands.push(NO_SUCH_OP);
    expect(() => allocator.allocate()).toThrow(expect.objectContaining({ code: "ENGINE_FAILED" }));
    expect(() => allocator.agents()).toThrow(expect.objectContaining({ code: "ENGINE_FAILED" }));
  });

  test("fails the engine on a worker", async () => {
    const channel = await WorkerChannel.open();
    channel.commands.push(NO_SUCH_OP);
    await expect(channel.call(() => "read")).rejects.toThrow(/this engine has failed \(unreachable\)/);
    expect(() => channel.checkOpen()).toThrow(expect.objectContaining({ code: "ENGINE_FAILED" }));
    await channel.close();
  });
});
