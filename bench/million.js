// A million agents and 100,000 roles, through the worker. Run it alone, since the peak memory is the process's.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { createAllocator } from "fairlot";
import { inLanes, median } from "./timing.js";

const AGENTS = 1_000_000;
const AGENTS_A_ROLE = 10;
const MACHINE = "cpus:16;mem:65536";
const CHANGES = 9;

async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { ms: performance.now() - start, result };
}

/** With `quota`, each role is held to that, so the agents beyond stay free. */
async function measureMillion(scale, quota) {
  const agents = Math.round(AGENTS * scale);
  const allocator = await createAllocator({ clock: () => 0 });
  const addRole = (i) => [
    allocator.addFramework({ id: `f${i}`, roles: [`r${i}`] }),
    quota && allocator.setQuota(`r${i}`, { guarantees: quota, limits: quota }),
  ];
  const load = await timed(async () => {
    await inLanes(1000, agents, (i) => allocator.addAgent({ id: `a${i}`, resources: MACHINE }));
    await inLanes(1000, agents / AGENTS_A_ROLE, (i) => Promise.all(addRole(i)));
  });

  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(10);
  const full = await timed(() => allocator.allocate());
  await sleep(10);
  delays.disable();
  await allocator.allocate();

  const afterEach = async (change) => {
    const times = [];
    while (times.length < CHANGES) {
      times.push((await timed(() => Promise.all([change(times.length), allocator.allocate()]))).ms);
    }
    return median(times);
  };
  const offers = full.result;
  const figures = {
    ...{ "load ms": load.ms, offers: offers.length, "full ms": full.ms, "loop blocked ms": delays.max / 1e6 },
    "one freed ms": await afterEach((i) => allocator.decline(offers[i].id, { refuseSeconds: 0 })),
    "one added ms": await afterEach((i) => allocator.addAgent({ id: `new${i}`, resources: MACHINE })),
    "one removed ms": await afterEach((i) => allocator.removeAgent(offers[CHANGES + i].agentId)),
    "peak MiB": process.resourceUsage().maxRSS / 1024,
  };
  await allocator.close();
  return figures;
}

export const millionBenchmarks = {
  million: (scale) => measureMillion(scale),
  "million-at-limits": (scale) => measureMillion(scale, "cpus:80;mem:327680"),
};
