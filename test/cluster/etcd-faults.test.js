import { describe, expect, it, vi } from "vitest";
import { allRun, textOf, until } from "../support/clusters.js";
import { hasEtcd } from "../support/etcd.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

const LEADER = "/fairlot/cluster/-/leader";
/** For a process that must keep its lease while it is cut off. */
const LONG = { leaseSeconds: 120 };

const leaderIn = (etcd) => etcd.get(LEADER).entries[0];
const workIn = (etcd) =>
  etcd
    .get("--prefix", "/fairlot/work/")
    .entries.map(({ key }) => key)
    .filter((key) => !key.endsWith("/mark"));
const stateOf = async (job) => (await job.finished).state;

describe.skipIf(!hasEtcd)("a watch that is cut, and finds its history compacted", { concurrent: true }, () => {
  it("shows a client what ended, came and was forgotten meanwhile", async (context) => {
    const { etcd, open, proxy, script, signal } = await setUpOnEtcd(context, { maxFinishedJobs: 2 });
    const [worker, link] = [await open({ id: "a" }), await proxy()];
    const client = await open({ etcd: { urls: link.url, ...LONG } });
    const reused = await client.submit(script("true", { id: "reused" }));
    await reused.finished;
    const forgotten = await client.submit(script("await first", { id: "forgotten" }));
    const ended = await client.submit(script("await second; exit 3", { id: "ended" }));
    await Promise.all([allRun(forgotten), allRun(ended)]);

    link.cut();
    signal("first");
    await worker.job("forgotten").finished;
    signal("second");
    await worker.job("ended").finished;
    await stateOf(await worker.submit(script("true", { id: "new" })));
    await until(() => !worker.job("reused") && !worker.job("forgotten"));
    await allRun(await worker.submit(script("await never", { id: "reused" })));
    etcd.compact();
    link.mend();

    expect(await ended.finished).toMatchObject({ state: "JOB_FAILED", tasks: [{ exitCode: 3 }] });
    expect([await stateOf(forgotten), reused.state]).toEqual(["JOB_RUNNING", "JOB_FINISHED"]);
    expect(client.jobs().map(({ id, state }) => `${id} ${state}`)).toEqual([
      "ended JOB_FAILED",
      "new JOB_FINISHED",
      "reused JOB_RUNNING",
    ]);
    expect(client.agents()).toEqual(worker.agents());
  });

  it("lets an agent start what is new, kill what is stopped, and report what ended", async (context) => {
    const { etcd, open, proxy, script, signal, lines } = await setUpOnEtcd(context);
    const [leader, link] = [await open(), await proxy()];
    await open({ id: "a", etcd: { urls: link.url, ...LONG } });
    const ending = await leader.submit(script("await go; echo ending >>ran"));
    const killed = await leader.submit(script("await never"));
    await Promise.all([allRun(ending), allRun(killed)]);

    link.cut();
    signal("go");
    void killed.kill();
    const fresh = await leader.submit(script("echo fresh >>ran"));
    await until(() => fresh.state === "JOB_RUNNING" && lines("ran").length === 1);
    etcd.compact();
    link.mend();

    const states = await Promise.all([ending, killed, fresh].map(stateOf));
    expect(states).toEqual(["JOB_FINISHED", "JOB_KILLED", "JOB_FINISHED"]);
    expect(lines("ran")).toEqual(["ending", "fresh"]);
  });

  it("lets the leader take up the reports, jobs, kills and agents that it missed", async (context) => {
    const { etcd, open, proxy, script, signal } = await setUpOnEtcd(context);
    const link = await proxy();
    await open({ etcd: { urls: link.url, ...LONG } });
    const worker = await open({ id: "a" });
    const ending = await worker.submit(script("await go"));
    await allRun(ending);
    const { create_revision: term } = leaderIn(etcd);

    link.cut();
    signal("go");
    await open({ id: "b", agent: { partition: "b" } });
    const fresh = await worker.submit(script("true", { partition: "b" }));
    const killed = await worker.submit(script("await never"));
    void killed.kill();
    await until(() => etcd.get("--prefix", "/fairlot/work/a/report").entries[0].value.includes("TASK_FINISHED"));
    etcd.compact();
    link.mend();

    const states = await Promise.all([ending, killed, fresh].map(stateOf));
    expect(states).toEqual(["JOB_FINISHED", "JOB_KILLED", "JOB_FINISHED"]);
    expect(leaderIn(etcd).create_revision).toBe(term);
  });
});

describe.skipIf(!hasEtcd)("a request that times out", { concurrent: true }, () => {
  it("and arrives after the leader has repeated it changes nothing", async (context) => {
    const { etcd, open, proxy, script, lines } = await setUpOnEtcd(context);
    const link = await proxy();
    await open({ etcd: { urls: link.url, ...LONG } });
    const worker = await open({ id: "a" });
    const held = link.hold("/assignment/");
    expect(await stateOf(await worker.submit(script("echo >>ran")))).toBe("JOB_FINISHED");
    const before = leaderIn(etcd);
    await (
      await held
    )();
    expect([leaderIn(etcd), workIn(etcd), lines("ran").length]).toEqual([before, [], 1]);
  });

  it("and arrives after another has taken the lead changes nothing", async (context) => {
    const { etcd, open, proxy, script, lines, hasWarned } = await setUpOnEtcd(context);
    const link = await proxy();
    const deposed = await open({ etcd: { urls: link.url, leaseSeconds: 3 } });
    const worker = await open({ id: "a" });
    const held = link.hold("/assignment/");
    const job = await worker.submit(script("echo >>ran"));
    const deliver = await held;
    link.refuse();
    expect(await stateOf(job)).toBe("JOB_FINISHED");
    const before = leaderIn(etcd);
    await deliver();
    expect([leaderIn(etcd), workIn(etcd)]).toEqual([before, []]);

    link.mend();
    await until(() => hasWarned("LEASE_LAPSED"));
    await worker.close();
    await open({ id: "a" });
    expect(await stateOf(await deposed.submit(script("true")))).toBe("JOB_FINISHED");
    expect(lines("ran")).toHaveLength(1);
  });

  it("though etcd took it, does not end the leader's term", async (context) => {
    const { etcd, open, proxy, script, lines } = await setUpOnEtcd(context);
    const link = await proxy();
    await open({ etcd: { urls: link.url, ...LONG } });
    const worker = await open({ id: "a" });
    const { create_revision: term } = leaderIn(etcd);
    void link.hold("/assignment/").then((deliver) => deliver());
    expect(await stateOf(await worker.submit(script("echo >>ran")))).toBe("JOB_FINISHED");
    expect([leaderIn(etcd).create_revision, lines("ran").length]).toEqual([term, 1]);
  });

  it("though etcd took it, does not run a job twice where none are kept", async (context) => {
    const { open, proxy, script, lines } = await setUpOnEtcd(context, { maxFinishedJobs: 0 });
    const [, link] = [await open({ id: "a" }), await proxy()];
    const client = await open({ etcd: { urls: link.url, ...LONG } });
    void link.hold("jobs/once/job").then((deliver) => deliver());
    expect(await stateOf(await client.submit(script("echo >>ran", { id: "once" })))).toBe("JOB_FINISHED");
    await stateOf(await client.submit(script("true")));
    expect(lines("ran")).toHaveLength(1);
  });
});

describe.skipIf(!hasEtcd)("a cluster", { concurrent: true }, () => {
  it("goes on while the member that it uses hangs", async (context) => {
    const { etcd, open, script, signal } = await setUpOnEtcd(context, { members: { size: 3 } });
    const cluster = await open({ id: "a" });
    const running = await cluster.submit(script("await go"));
    await allRun(running);
    const used = etcd.members[(await watchersOf(etcd)).findIndex((count) => count > 0)];
    used.pause();
    expect(await stateOf(await cluster.submit(script("true")))).toBe("JOB_FINISHED");
    used.resume();
    signal("go");
    expect(await running.finished).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1 }] });
  });

  it("says what to do when etcd is full, and goes on once that is done", async (context) => {
    const members = { flags: ["--quota-backend-bytes=1000000"] };
    const tools = await setUpOnEtcd(context, { members, etcd: { leaseSeconds: 4 } });
    const { etcd, open, script, signal, lines } = tools;
    const cluster = await open({ id: "a" });
    const running = await cluster.submit(script("await go; echo >>ran"));
    await allRun(running);
    expect(() => {
      for (;;) etcd.control("put", "filler", "x".repeat(100_000));
    }).toThrow(/space exceeded/);

    const advice = /space exceeded; compact and defragment etcd/;
    const refused = script("echo >>ran", { id: "refused" });
    await expect(cluster.submit(refused)).rejects.toMatchObject({
      code: "STORAGE_FAILED",
      message: expect.stringMatching(advice),
    });
    signal("go");
    await until(() => advice.test(cluster.store.status().problem) && lines("ran").length === 1);
    await expect(open()).rejects.toThrow(advice);

    etcd.control("del", "filler");
    etcd.control("compact", "--physical", String(etcd.get("filler").revision));
    etcd.control("defrag");
    etcd.control("alarm", "disarm");
    expect([await stateOf(running), await stateOf(await cluster.submit(refused))]).toEqual(
      Array(2).fill("JOB_FINISHED"),
    );
    expect(lines("ran")).toHaveLength(2);
    await until(() => cluster.store.status().problem === undefined);
  });

  it("compacts etcd's history, and keeps its records", async (context) => {
    const { etcd, open, script } = await setUpOnEtcd(context);
    const cluster = await open({ id: "a", etcd: { historySeconds: 1 } });
    const { revision } = etcd.get(LEADER);
    await stateOf(await cluster.submit(script("true", { id: "kept" })));
    const readPast = () => etcd.get(`--rev=${revision}`, LEADER);
    await vi.waitFor(() => expect(readPast).toThrow(/has been compacted/), { timeout: 60_000, interval: 500 });
    expect((await open()).job("kept").state).toBe("JOB_FINISHED");
  });

  it("takes the lead anew if its key is not as it left it, as after a restore", async (context) => {
    const { etcd, open, script, lines } = await setUpOnEtcd(context);
    const cluster = await open({ id: "a" });
    await stateOf(await cluster.submit(script("true")));
    const { value, create_revision: term } = leaderIn(etcd);
    for (let n = 0; n < 2; n++) etcd.control("put", "--ignore-lease", LEADER, value);
    expect(await stateOf(await cluster.submit(script("echo >>ran")))).toBe("JOB_FINISHED");
    expect([leaderIn(etcd).create_revision > term, lines("ran").length]).toEqual([true, 1]);
  });

  it("whose leader lags still answers, and is configured, by what another server has stored", async (context) => {
    const { open, proxy, script } = await setUpOnEtcd(context);
    const link = await proxy();
    const leader = await open({ queues: { x: {} }, etcd: { urls: link.url, ...LONG } });
    const other = await open();
    const behind = async (write, act) => {
      link.cut();
      await write();
      const result = act();
      link.mend();
      return result;
    };
    const leaves = async () => (await leader.queueTree()).children.map(({ path }) => path);
    const [toX, toY] = [{ queues: { x: {} } }, { queues: { y: {} } }];
    expect(await behind(() => other.configure(toY), leaves)).toEqual(["root.y"]);
    await behind(
      () => other.configure(toX),
      () => leader.configure(toY),
    );
    expect(await leaves()).toEqual(["root.y"]);
    const job = await other.submit(script("true"));
    const same = await until(() => leader.job(job.id));
    const reasons = await behind(
      () => job.hold(),
      () => same.explain(),
    );
    expect(reasons).toMatchObject([{ code: "JOB_HELD" }]);
  });

  it("fails a job whose queue another server removed as it was on its way", async (context) => {
    const { open, proxy, script, lines } = await setUpOnEtcd(context);
    const [leader, link] = [await open({ id: "a", queues: { x: {}, y: {} } }), await proxy()];
    const client = await open({ etcd: { urls: link.url, ...LONG } });
    link.cut();
    const submitted = client.submit(script("echo >>ran", { queue: "y" }));
    await leader.configure({ queues: { x: {} } });
    link.mend();
    const message = 'its queue "root.y" was removed as it was being submitted';
    expect(await (await submitted).finished).toMatchObject({ state: "JOB_FAILED", message });
    await expect(client.submit(script("true", { queue: "y" }))).rejects.toMatchObject({ code: "UNKNOWN_QUEUE" });
    expect([await stateOf(await client.submit(script("true", { queue: "x" }))), lines("ran")]).toEqual([
      "JOB_FINISHED",
      [],
    ]);
  });

  it("kills a running job whose queue is removed by a server that had not heard of it", async (context) => {
    const { etcd, open, proxy, script } = await setUpOnEtcd(context);
    const [leader, link] = [await open({ id: "a", queues: { x: {}, y: {} } }), await proxy()];
    const client = await open({ etcd: { urls: link.url, ...LONG } });
    link.cut();
    const job = await leader.submit(script("await never", { queue: "y", resources: "cpus:2;mem:64" }));
    await allRun(job);
    const configured = client.configure({ queues: { x: {} } });
    link.mend();
    await configured;
    expect(await job.finished).toMatchObject({ state: "JOB_FAILED", tasks: [{ state: "TASK_KILLED" }] });
    const whole = await client.submit(script("true", { queue: "x", resources: "cpus:4;mem:64" }));
    expect(await whole.finished).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1 }] });
    await until(() => workIn(etcd).length === 0);
  });

  it("gives an agent its grace period anew if that ends while etcd is away", async (context) => {
    const { open, proxy, script, signal } = await setUpOnEtcd(context);
    const link = await proxy();
    const leader = await open({ agentGraceSeconds: 3, etcd: { urls: link.url, ...LONG } });
    const worker = await open({ id: "a" });
    const job = await leader.submit(script("await go"));
    await allRun(job);
    await worker.close();
    await until(() => leader.agents()[0].state === "away");
    link.cut();
    // Each refusal takes longer than the grace period.
    for (let n = 0; n < 2; n++) await expect(leader.undrain("a")).rejects.toMatchObject({ code: "STORAGE_FAILED" });
    await open({ id: "a" });
    link.mend();
    await stateOf(await leader.submit(script("true")));
    signal("go");
    expect(await job.finished).toMatchObject({ state: "JOB_FINISHED", tasks: [{ attempt: 1 }] });
  });

  it("is not stopped by an agent that its scheduler refuses", async (context) => {
    const { open, script, hasWarned } = await setUpOnEtcd(context);
    const leader = await open({ id: "a", agent: { resources: "cpus:4;mem:1024;gpus:0;widgets:5000000000000" } });
    await open({ id: "b", agent: { resources: "cpus:4;mem:1024;gpus:0;widgets:5000000000000" } });
    await until(() => hasWarned("AGENT_REFUSED", /^agent "b" gets no tasks: /));
    expect(await stateOf(await leader.submit(script("true")))).toBe("JOB_FINISHED");
    expect((await open()).jobs()).toHaveLength(1);
  });

  it("takes output only from the agent that holds an id, while another asks for it", async (context) => {
    const { open, script, folder } = await setUpOnEtcd(context);
    const [, client] = [await open({ id: "a" }), await open()];
    const job = await client.submit(script("echo mine"));
    await job.finished;
    let refusal;
    void open({ id: "a", workDir: `${folder}/twin`, etcd: { leaseSeconds: 2 } }).catch((error) => (refusal = error));
    while (!refusal) expect(await textOf(job.logs())).toBe("mine\n");
    expect(refusal.code).toBe("DUPLICATE_ID");
  });
});

async function watchersOf({ urls }) {
  const texts = await Promise.all(urls.map(async (url) => (await fetch(`${url}/metrics`)).text()));
  return texts.map((text) => Number(/^etcd_debugging_mvcc_watcher_total (\d+)/m.exec(text)[1]));
}
