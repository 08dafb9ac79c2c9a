import { describe, expect, test } from "vitest";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { WorkerChannel } from "../../dist/engine/kernel/worker-channel.js";
import { openScheduler, openSchedulerSync } from "../../dist/engine/scheduler/create.js";

const NO_SUCH_OP = 999;

const OPENERS = {
  "in the calling thread": () => {
    const channel = new DirectChannel();
    return { channel, scheduler: openSchedulerSync(channel, { clock: () => 0 }) };
  },
  "on a worker": async () => {
    const channel = await WorkerChannel.open();
    return { channel, scheduler: await openScheduler(() => channel, { clock: () => 0 }) };
  },
};

describe.each(Object.entries(OPENERS))("a rehearsal %s", (_, open) => {
  test("sees earlier calls and its own, and leaves only the names that it defined", async () => {
    const { channel, scheduler } = await open();
    scheduler.addAgent({ id: "node", resources: "cpus:4" });
    scheduler.submit({ id: "job", asks: [{ resources: "cpus:1;fpga:1", count: 2 }] });
    const before = scheduler.snapshot();
    const update = { resources: "cpus:4;fpga:2;novel:1", attributes: { rack: "new" } };
    const decide = () => (scheduler.updateAgent("node", update), scheduler.schedule());
    const rehearsed = channel.rehearse(decide);
    const after = scheduler.snapshot();
    const decided = decide();

    expect((await rehearsed).placed).toHaveLength(2);
    expect(await after).toEqual(await before);
    expect(JSON.stringify(await decided)).toBe(JSON.stringify(await rehearsed));
    expect((await scheduler.agents())[0].total.get("novel")).toBe(1);
    await scheduler.close();
  });

  test("that traps fails its own calls, and the engine goes on", async () => {
    const { channel, scheduler } = await open();
    scheduler.addAgent({ id: "node", resources: "cpus:4" });
    const codeOf = async (call) => (async () => call())().catch((error) => error.code);
    const codes = channel.rehearse(() => {
      channel.commands.push(NO_SUCH_OP);
      const first = codeOf(scheduler.schedule);
      channel.flush();
      return [first, codeOf(() => scheduler.updateAgent("node", { resources: "fpga:1" }))];
    });
    expect(await Promise.all(codes)).toEqual(["UNAVAILABLE", "UNAVAILABLE"]);
    expect(String((await scheduler.agents())[0].total)).toBe("cpus:4");
    await scheduler.updateAgent("node", { resources: "fpga:2" });
    expect(String((await channel.rehearse(scheduler.agents))[0].total)).toBe("fpga:2");
    await scheduler.close();
  });

  test("ends when its calls throw", async () => {
    const { channel, scheduler } = await open();
    scheduler.addAgent({ id: "node", resources: "cpus:4" });
    const calls = () => {
      scheduler.deactivateAgent("node");
      throw new Error("given up");
    };
    expect(() => channel.rehearse(calls)).toThrow("given up");
    expect(await scheduler.agents()).toMatchObject([{ active: true }]);
    await scheduler.close();
  });
});
