import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { KeyPair, OutputSender, receive } from "../../dist/runtime/cluster/output-channel.js";
import { textOf, until } from "../support/clusters.js";
import { freePort, hasEtcd } from "../support/etcd.js";
import { setUpOnEtcd } from "../support/shared-clusters.js";

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");

async function issue() {
  const [sender, pair] = [new OutputSender({ members: ["127.0.0.1:1"] }), new KeyPair()];
  onTestFinished(() => sender.close());
  const more = () => sender.issue(pair.publicKey, () => ["secret"]);
  return { pair, more, ticket: await more() };
}

it("a ticket works once, only with its reader's key, and then the port is closed", async () => {
  const { pair, ticket, more } = await issue();
  const other = await more();
  await expect(textOf(receive(ticket, new KeyPair()))).rejects.toThrow();
  await expect(textOf(receive({ ...ticket, id: "none" }, pair))).rejects.toThrow();
  expect(await textOf(receive(ticket, pair))).toBe("secret");
  await expect(textOf(receive(ticket, pair))).rejects.toThrow();
  expect(await textOf(receive(other, pair))).toBe("secret");
  await expect(textOf(receive(other, pair))).rejects.toThrow("ECONNREFUSED");
});

it("a reader takes nothing from a listener without the key", async () => {
  const [{ pair, ticket }, stranger] = [await issue(), await issue()];
  await expect(textOf(receive({ ...ticket, port: stranger.ticket.port }, pair))).rejects.toThrow();
});

describe.skipIf(!hasEtcd)("another machine's output", () => {
  it("does not pass through etcd, whether it is read or followed", async (context) => {
    const { open, script, signal, etcd, warnings } = await setUpOnEtcd(context);
    const [, client] = [await open({ id: "a", etcd: { outputPort: await freePort() } }), await open()];
    const job = await client.submit(script("echo first; await go; seq 1000000"));
    let followed = "";
    for await (const bytes of job.logs({ follow: true })) {
      followed += bytes;
      signal("go");
    }
    expect(followed === `first\n${numbers(1_000_000)}`).toBe(true);
    const texts = await Promise.all([6, 8, 1e8].map((offset) => textOf(job.logs({ offset }))));
    expect([texts[0] === followed.slice(6), texts[1] === followed.slice(8), texts[2]]).toEqual([true, true, ""]);
    const metrics = await (await fetch(`${etcd.urls[0]}/metrics`)).text();
    expect(Number(/^etcd_network_client_grpc_received_bytes_total (\S+)/m.exec(metrics)[1])).toBeLessThan(200_000);
    expect(warnings).toEqual([]);
  });

  it("goes on at the next byte when its agent restarts", async (context) => {
    const { open, script, signal } = await setUpOnEtcd(context);
    const [client, agent] = [await open(), await open({ id: "a" })];
    const job = await client.submit(script("echo first; await go; seq 100000"));
    let followed = "";
    const done = (async () => {
      for await (const bytes of job.logs({ follow: true })) followed += bytes;
    })();
    await until(() => followed);
    await agent.close();
    signal("go");
    await open({ id: "a" });
    await done;
    expect(followed === `first\n${numbers(100_000)}`).toBe(true);
  });

  it("comes through etcd only as a tail, with a warning, if the agent's port is taken", async (context) => {
    const { open, script, hasWarned } = await setUpOnEtcd(context);
    const taken = createServer().listen(0, "127.0.0.1");
    context.onTestFinished(() => taken.close());
    await once(taken, "listening");
    const [, client] = [await open({ id: "a", etcd: { outputPort: taken.address().port } }), await open()];
    const job = await client.submit(script("seq 100000"));
    await expect(textOf(job.logs({ follow: true }))).rejects.toThrow(/EADDRINUSE.*last 64 KiB.*etcd.outputPort/);
    const brief = await client.submit(script("seq 1000"));
    expect(await textOf(brief.logs({ follow: true }))).toBe(numbers(1000));
    expect(hasWarned("OUTPUT_THROUGH_ETCD", /EADDRINUSE/)).toBe(true);
    await expect(open({ etcd: { outputHost: "0.0.0.0" } })).rejects.toThrow("outputHost");
  });

  it("comes through etcd only as a tail, with a warning, if the server cannot connect", async (context) => {
    const { open, script, hasWarned, proxy } = await setUpOnEtcd(context);
    const [, client, wall] = [await open({ id: "a" }), await open(), await proxy()];
    wall.cut();
    // As a firewall would, this leads each connection to a port that refuses it.
    const call = client.store.call.bind(client.store);
    client.store.call = async (...args) => {
      const answer = await call(...args);
      if (answer?.ticket) answer.ticket.port = Number(new URL(wall.url).port);
      return answer;
    };
    const job = await client.submit(script("seq 100000"));
    await job.finished;
    expect((await textOf(job.logs({ tailBytes: 65_536 }))) === numbers(100_000).slice(-65_536)).toBe(true);
    for (const options of [{}, { tailBytes: 65_537 }]) {
      await expect(textOf(job.logs(options))).rejects.toThrow(/cannot connect to agent "a".*last 64 KiB/);
    }
    expect(hasWarned("OUTPUT_THROUGH_ETCD", /cannot connect to agent "a"/)).toBe(true);
  });
});
