import { randomUUID } from "node:crypto";
import { chmodSync, copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { linesOf } from "../support/clusters.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";
import { canMount } from "../support/failures/small-disk.js";
import { cleanUp, clientOf, SMALL, startAgent, startServer, temporaryFolder, until } from "../support/service.js";

let etcd;
afterEach(async () => {
  await cleanUp();
  await etcd?.close();
});

test("an agent needs etcd", async () => {
  await expect(startAgent({})).rejects.toThrow("needs --etcd");
});

describe.runIf(hasEtcd)("with etcd", () => {
  test("any server answers any request, and one file serves both commands", async () => {
    etcd = await startEtcd();
    const config = { etcd: etcd.urls, queues: { lab: {} }, agent: { attributes: { rack: "r1" } } };
    const [leader, other] = [await startServer({ config }), await startServer({ args: ["--etcd", etcd.urls.join()] })];
    expect((await other.get("/v1/agents")).agents).toEqual([]);
    const agent = await startAgent({ config, args: ["--id", "n1", "--resources", "cpus:7;gpus:0"] });
    const ann = clientOf(other.url, (await leader.as("ann")).token);
    expect(await ann.get("/v1/status")).toMatchObject({ store: "etcd", isLeader: false, caller: { user: "ann" } });

    const spec = { id: "j", command: ["echo", "far"], resources: SMALL, user: "ann" };
    expect((await leader.request("POST", "/v1/jobs", spec)).status).toBe(201);
    expect((await ann.request("POST", "/v1/jobs", spec)).status).toBe(200);
    expect(await ann.output("j", "?follow=true")).toBe("far\n");
    expect((await ann.get("/v1/agents")).agents).toMatchObject([
      { id: "n1", total: { cpus: 7 }, attributes: { rack: "r1" } },
    ]);
    leader.writeConfig({ ...config, queues: { lab: {}, new: {} } });
    await leader.call("POST", "/v1/queues/reload");
    expect((await ann.get("/v1/queues")).children).toHaveLength(2);
    expect(await ann.get("/metrics")).toContain("fairlot_leader 0");
    expect(await ann.get("/metrics")).not.toContain("fairlot_queue_");

    expect([await agent.stop(), await leader.stop()]).toEqual([0, 0]);
    await until(async () => (await ann.get("/v1/status")).isLeader);
    await until(() => other.logs().some(({ leader: name }) => name?.endsWith(`:${other.child.pid}`)));
    expect(await ann.get("/metrics")).toContain("fairlot_queue_");
    const away = await ann.request("GET", "/v1/jobs/j/logs");
    expect(away).toMatchObject({ status: 503, body: { error: { message: expect.stringContaining('agent "n1"') } } });
    await other.call("DELETE", "/v1/agents/n1");
    expect((await ann.get("/v1/agents")).agents).toEqual([]);
    expect(etcd.control("get", "--prefix", "/fairlot/")).not.toContain(ann.token.slice(-43));
  });

  test("while it is away, tokens still read, writes fail clearly, and processes stop", async () => {
    etcd = await startEtcd();
    const config = { etcd: { urls: etcd.urls, leaseSeconds: 5 } };
    const [server, agent] = [await startServer({ config }), await startAgent({ config })];
    const ann = await server.as("ann");
    await ann.submit({ id: "before", command: ["sleep", "600"] });
    await until(async () => (await ann.job("before")).taskStates.TASK_RUNNING);
    await ann.fetch("/v1/jobs/before/logs?follow=true");
    await etcd.members[0].kill();
    await until(async () => (await ann.request("GET", "/health")).status === 503);
    expect((await ann.job("before")).state).toBe("JOB_RUNNING");
    expect((await ann.get("/v1/status")).problem).toContain("etcd");
    const refused = await ann.request("POST", "/v1/jobs", { id: "during", command: ["true"], resources: SMALL });
    expect(refused).toMatchObject({
      status: 503,
      body: { error: { message: expect.stringContaining("submit it again") } },
    });
    expect(await Promise.all([server.stop(), agent.stop()])).toEqual([0, 0]);
  });

  test("a work directory joins it only once the jobs of its embedded store have ended", async () => {
    etcd = await startEtcd();
    const single = await startServer();
    const joining = { workDir: single.workDir, args: ["--etcd", etcd.urls.join()] };
    await single.submit({ id: "old", command: ["sleep", "600"] });
    await until(async () => (await single.job("old")).taskStates.TASK_RUNNING);
    await single.stop();
    for (const start of [startAgent, startServer]) {
      await expect(start(joining)).rejects.toThrow(/jobs\.db" has jobs that have not ended \("old"\)/);
    }
    const again = await startServer({ workDir: single.workDir });
    expect((await again.job("old")).tasks).toMatchObject([{ state: "TASK_RUNNING", attempt: 1 }]);
    await again.call("POST", "/v1/jobs/old/kill");
    await again.ended("old");
    await again.stop();
    const [server] = [await startServer(joining), await startAgent(joining)];
    expect((await server.ended((await server.submit()).id)).state).toBe("JOB_FINISHED");
  });

  test.runIf(canMount)("a clone of an agent's machine, of the same name, is refused and runs nothing", async () => {
    etcd = await startEtcd();
    const config = { etcd: { urls: etcd.urls, leaseSeconds: 5 }, agent: { id: "a", isolation: "none" } };
    const [server, { workDir }] = [await startServer({ config }), await startAgent({ config })];
    const [disk, boot, diary] = [temporaryFolder(), ...["boot", "diary"].map((name) => join(temporaryFolder(), name))];
    copyFileSync(join(workDir, "agent.json"), join(disk, "agent.json"));
    writeFileSync(boot, `${randomUUID()}\n`);
    writeFileSync(diary, "");
    chmodSync(diary, 0o666);
    // In a namespace of its own, it has a copy of the directory at the same path, and has booted apart.
    const mounts = `mount --bind ${disk} ${workDir} && mount --bind ${boot} /proc/sys/kernel/random/boot_id`;
    let outcome;
    void startAgent({
      config,
      workDir,
      prefix: ["unshare", "--mount", "sh", "-c", `${mounts} && exec "$@"`, "-"],
    }).then(
      () => (outcome = "it has joined"),
      ({ message }) => (outcome = message),
    );
    const ids = [];
    for (let isLast = false; !isLast;) {
      isLast = outcome !== undefined;
      const { id } = await server.submit({ command: ["sh", "-c", `echo $FAIRLOT_JOB_ID >>${diary}; sleep 0.5`] });
      ids.push((await server.ended(id)).id);
    }
    expect(linesOf(diary)).toEqual(ids);
    expect(outcome).toContain('another agent "a" is in the cluster');
  });

  test("its password comes from a private file or the environment, and reaches no task or log", async () => {
    etcd = await startEtcd();
    for (const words of ["user add root:hunter2", "role add root", "user grant-role root root", "auth enable"]) {
      etcd.control(...words.split(" "));
    }
    const passwordFile = join(temporaryFolder(), "password");
    writeFileSync(passwordFile, "hunter2\n");
    const login = { urls: etcd.urls, user: "root" };
    const withFile = { config: { etcd: { ...login, passwordFile } } };
    chmodSync(passwordFile, 0o644);
    await expect(startServer(withFile)).rejects.toThrow("chmod 600");
    await expect(startServer({ config: { etcd: login } })).rejects.toThrow("needs a passwordFile");
    chmodSync(passwordFile, 0o600);
    const server = await startServer(withFile);
    const env = { FAIRLOT_ETCD_PASSWORD: "hunter2" };
    const agent = await startAgent({ config: { etcd: login, agent: { inheritEnv: true } }, env });

    // Only root can keep files from its tasks.
    const files = process.getuid() === 0 ? `${passwordFile} /proc/${agent.child.pid}/environ /proc/$PPID/environ` : "";
    const { id } = await server.submit({ command: ["sh", "-c", `env; cat /dev/null ${files}; echo done`] });
    const output = await server.output(id, "?follow=true");
    expect(output).toMatch(/done\n$/);
    expect(output + server.stderr + agent.stderr).not.toContain("hunter2");
  });
});
