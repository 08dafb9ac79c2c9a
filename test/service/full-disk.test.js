import { readFileSync } from "node:fs";
import { afterEach, expect, it } from "vitest";
import { canMount, mountSmallDisk } from "../support/failures/small-disk.js";
import { cleanUp, startServer, until } from "../support/service.js";

let disk;
afterEach(async () => {
  await disk?.close();
  await cleanUp();
});

async function start() {
  disk = await mountSmallDisk();
  const server = await startServer({ config: { agent: { resources: "cpus:4;mem:1024;gpus:0" } }, ...disk.options });
  const kill = async (id) => (await server.call("POST", `/v1/jobs/${id}/kill`), server.ended(id));
  return { server, kill };
}

it.skipIf(!canMount)("one task's output cannot fill the disk (needs the right to mount)", async () => {
  const { server, kill } = await start();
  const { id } = await server.submit({ command: ["sh", "-c", "yes >&2 & yes"], resources: "cpus:1;mem:64" });
  for (const stream of ["stdout", "stderr"]) {
    await until(async () => (await server.output(id, `?tailBytes=200&stream=${stream}`)).includes("reached its limit"));
  }
  expect((await server.ended((await server.submit({})).id)).state).toBe("JOB_FINISHED");
  const message = expect.stringMatching(/^it was killed; its output was cut at the limit of \d MiB$/);
  expect((await kill(id)).tasks).toMatchObject([{ outputTruncated: true, message }]);
});

it.skipIf(!canMount)(
  "on a full disk jobs can be killed, and output goes on later (needs the right to mount)",
  async () => {
    const { server, kill } = await start();
    const talker = await server.submit({ command: ["sh", "-c", "while :; do seq 5000; sleep 0.05; done"] });
    const sleepers = await Promise.all([1, 2, 3].map(() => server.submit({ command: ["sleep", "600"] })));
    await until(async () => (await server.get("/v1/jobs")).jobs.every(({ taskStates }) => taskStates.TASK_RUNNING));
    disk.fill();
    await expect(server.submit({})).rejects.toThrow(/503.*the disk is full/);
    for (const { id } of sleepers) expect((disk.fill(), await kill(id)).state).toBe("JOB_KILLED");
    const journal = `${disk.options.workDir}/tasks/${(await server.job(talker.id)).tasks[0].stdoutPath.split("/").at(-2)}/journal`;
    await until(() => (disk.fill(), readFileSync(journal, "utf8").includes("outputLost")));
    disk.free();
    await until(async () => /some output is lost here[^]*\n1\n2\n3\n/.test(await server.output(talker.id)));
    expect((await kill(talker.id)).tasks).toMatchObject([{ outputTruncated: true }]);
  },
);
