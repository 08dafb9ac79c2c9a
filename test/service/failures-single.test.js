import { afterEach, describe, expect, it, onTestFinished } from "vitest";
import { readAddress } from "../../dist/runtime/service/home.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { canMount, mountSmallDisk } from "../support/failures/small-disk.js";
import { RESOURCES, Stream } from "../support/failures/stream.js";
import { cleanUp, startAgent, startServer, until } from "../support/service.js";

const config = { agent: { resources: RESOURCES } };
let stream, disk;

afterEach(async () => {
  await stream?.stop();
  await disk?.close();
  await cleanUp();
  stream = disk = undefined;
});

describe("one process loses, repeats and overcommits nothing", () => {
  it("when it is killed in the middle of a stream", async () => {
    const servers = [await startServer({ config })];
    await (stream = new Stream(servers)).start(1);
    for (let kills = 0; kills < 4; kills++) {
      // With writes under way, of which only some are acknowledged.
      const burst = Array.from({ length: 8 }, () => stream.submitOne());
      await Promise.race(burst);
      await servers[0].kill();
      await Promise.all(burst);
      servers[0] = await startServer({ config, workDir: servers[0].workDir });
    }
    await stream.flows();
    stream.expectLongJobsUndisturbed(await stream.finish());
    expect(stream.refusals).toEqual([]);
  });

  it.skipIf(!canMount)("when its disk is full (needs the right to mount)", async () => {
    disk = await mountSmallDisk();
    const servers = [await startServer({ config, ...disk.options })];
    const healthIs = (status) => until(async () => (await servers[0].request("GET", "/health")).status === status);
    const [{ jobId }] = await (stream = new Stream(servers)).start(1);

    const message = expect.stringMatching(/^cannot write to the job database .*(disk is full|I\/O error)/);
    expect(await until(() => (disk.fill(), stream.refusals[0]))).toEqual({
      status: 503,
      code: "STORAGE_FAILED",
      message,
    });
    await healthIs(503);
    disk.free();
    await stream.flows();
    await healthIs(200);

    const from = stream.refusals.length;
    await until(() => (disk.fill(), stream.refusals[from]));
    await servers[0].kill();
    servers[0] = await startServer({ config, ...disk.options });
    expect((await servers[0].job(jobId)).state).toBe("JOB_RUNNING");
    expect(readAddress(disk.options.workDir).pid).toBe(servers[0].child.pid);
    disk.free();
    await stream.flows();
    stream.expectLongJobsUndisturbed(await stream.finish());
    expect(await servers[0].stop()).toBe(0);
  });
});

it.skipIf(!canMount || !hasEtcd)("an agent with a full disk fails no job (needs the right to mount)", async () => {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  disk = await mountSmallDisk();
  const args = ["--etcd", String(etcd.urls)];
  const [server, agent] = await Promise.all([
    startServer({ args }),
    startAgent({ ...disk.options, config, args: [...args, ...disk.options.args] }),
  ]);
  disk.fill();
  const [waiting, killed] = [await server.submit({ command: ["echo", "ran"] }), await server.submit()];
  await until(() => agent.logs().some(({ msg }) => /^ENOSPC.*wait until there is room$/.test(msg)));
  await server.call("POST", `/v1/jobs/${killed.id}/kill`);
  expect((await server.ended(killed.id)).state).toBe("JOB_KILLED");
  disk.free();
  expect(await server.ended(waiting.id)).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1 }] });
  expect([await server.output(waiting.id), await agent.stop()]).toEqual(["ran\n", 0]);
});
