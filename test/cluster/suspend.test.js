// A test cannot suspend its machine. To a process that is a jump of `os.uptime()` alone, so this file makes one.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { expect, it, onTestFinished } from "vitest";
import { checkEtcdOptions } from "../../dist/runtime/cluster/store/etcd/options.js";
import { EtcdStore } from "../../dist/runtime/cluster/store/etcd/store.js";
import { hasEtcd, startEtcd } from "../support/etcd.js";

it.skipIf(!hasEtcd)("the time that is left of a lease counts a suspend", async () => {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const store = await EtcdStore.open(checkEtcdOptions({ urls: etcd.urls, leaseSeconds: 3600 }), "", () => {});
  onTestFinished(() => store.close());
  const { uptime } = os;
  const setClock = (clock) => ((os.uptime = clock), syncBuiltinESMExports());
  onTestFinished(() => setClock(uptime));
  setClock(() => uptime() + 3000);
  let left;
  await store.announce("agents/a/presence", {}, (seconds) => (left = seconds));
  expect(left).toBeLessThan(601);
});
