// Clusters on an etcd of their own, which a test may then harm.
import { join } from "node:path";
import { setUp } from "./clusters.js";
import { startEtcd } from "./etcd.js";
import { startProxy } from "./proxy.js";

/**
 * As `setUp`, for a concurrent test. `open({ id })` has an agent of that id, `open()` has none, and the first to open
 * leads. `etcd` in its options adds to the default ones.
 */
export async function setUpOnEtcd(context, { members, ...shared } = {}) {
  const etcd = await startEtcd(members);
  context.onTestFinished(etcd.close);
  const tools = setUp(shared, context);
  let opened = 0;
  return {
    ...tools,
    etcd,
    open: ({ id, agent, etcd: own, ...options } = {}) =>
      tools.open({
        workDir: join(tools.folder, id ?? `server-${opened++}`),
        agent: id !== undefined && { id, ...agent },
        etcd: { urls: etcd.urls, ...shared.etcd, ...own },
        ...options,
      }),
    async proxy() {
      const proxy = await startProxy(etcd.urls[0]);
      context.onTestFinished(proxy.close);
      return proxy;
    },
    hasWarned: (code, pattern = /./) => tools.warnings.some((each) => each.code === code && pattern.test(each.message)),
  };
}
