// What has finished, gone or cannot start must not sway what comes next.
import { execFileSync } from "node:child_process";
import { createDispatcher } from "fairlot";
import { expect, it, onTestFinished } from "vitest";

async function open(resources, options) {
  const dispatcher = await createDispatcher({ agents: [{ id: "pool", resources }], ...options });
  onTestFinished(dispatcher.close);
  return dispatcher;
}

const ofTenant = (name, gpus) => ({ queue: ["tenants", name], resources: { gpus } });

it("refuses what can never fit while it waits to become active", async () => {
  const dispatcher = await open("gpus:2", { queues: { a: { maxActiveApplications: 1 } } });
  const lease = await dispatcher.acquire({ resources: "gpus:1" });
  const fitting = dispatcher.run({ resources: "gpus:2" }, () => "ran");
  await expect(dispatcher.acquire({ resources: "gpus:99" })).rejects.toMatchObject({ code: "NEVER_FITS_AGENT" });
  lease.release();
  expect(await fitting).toBe("ran");
});

it.each(["stated", "set later"])(
  "gives a lone tenant the whole guarantee, with a user limit that is %s",
  async (when) => {
    const limited = { template: { userLimitFactor: 1 } };
    const dispatcher = await open("gpus:4", { queues: { tenants: when === "stated" ? limited : { template: {} } } });
    await dispatcher.run(ofTenant("first", 1), () => {});
    if (when === "set later") await dispatcher.scheduler.setQueue("tenants", limited);
    for (const name of "abcdef") expect(await dispatcher.run(ofTenant(name, 4), () => name)).toBe(name);
  },
);

it("preempts for a guarantee without counting the tenants that have finished", async () => {
  const dispatcher = await open("gpus:4", { queues: { tenants: { template: {} } }, preemption: { graceSeconds: 0 } });
  for (const name of "abcdef") await dispatcher.run(ofTenant(name, 1), () => {});
  const leases = await Promise.all([1, 2, 3, 4].map(() => dispatcher.acquire(ofTenant("hog", 1))));
  dispatcher.acquire(ofTenant("new", 1)).catch(() => {});
  await dispatcher.explain(ofTenant("new", 1));
  expect(leases.flatMap(({ signal }) => signal.reason?.code ?? [])).toEqual(["PREEMPTED"]);
});

it.each(["gpus:2;mem:99", "gpus:1;mem:100", "gpus:2"])(
  "leases no GPU twice when its agent returns as %s",
  async (resources) => {
    const dispatcher = await open("gpus:2;mem:100;ports:[1-9]");
    const requests = [{ resources: "gpus:1;mem:100;ports:[3-4]" }, { gpuShare: 0.5 }];
    const leases = await Promise.all(requests.map(dispatcher.acquire));
    await dispatcher.scheduler.removeAgent("pool");
    await dispatcher.scheduler.addAgent({ id: "pool", resources });
    const next = dispatcher.run({ resources: "gpus:1" }, ({ gpuIndices }) => gpuIndices);
    expect(await dispatcher.explain({ resources: "gpus:1" })).toMatchObject([{ code: "NOT_ENOUGH_FREE" }]);
    for (const lease of leases) lease.release();
    expect(await next).toEqual([0]);
    const [{ total, used }] = await dispatcher.scheduler.agents();
    expect([total.equals(resources), used.isEmpty]).toEqual([true, true]);
  },
);

it("keeps the process alive for a request's timeout, and no longer", () => {
  const script = `
    import { createDispatcher } from "fairlot";
    const dispatcher = await createDispatcher({ agents: [{ id: "pool", resources: "gpus:1" }] });
    await dispatcher.acquire({ resources: "gpus:1" });
    await dispatcher.acquire({ resources: "gpus:1", signal: AbortSignal.timeout(50) }).catch(({ name }) => console.log(name));`;
  const options = { encoding: "utf8", timeout: 300_000 };
  expect(execFileSync(process.execPath, ["--input-type=module", "--eval", script], options)).toBe("TimeoutError\n");
});
