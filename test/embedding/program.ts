// What a user might write. Every way of installing, compiling and bundling it must print the same line.
import {
  type Offer,
  FairlotError,
  Resources,
  createAllocator,
  createAllocatorSync,
  createDispatcher,
  createScheduler,
  createSchedulerSync,
  hadoopOptions,
} from "fairlot";

const XML = `<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>100</value></property>
</configuration>`;
const AGENTS = ["east-1", "west-1"].map((id) => ({ id, resources: "cpus:4;mem:8192", attributes: { host: id } }));

async function offers(create: typeof createAllocator | typeof createAllocatorSync): Promise<number[]> {
  const allocator = await create();
  for (const agent of AGENTS) await allocator.addAgent(agent);
  await allocator.addFramework({ id: "f", roles: ["r"] });
  // This one is left open, and must not keep the process alive.
  const restored = await create({ restore: await allocator.snapshot() });
  await allocator.close();
  const made: Offer[] = await restored.allocate();
  const bundles: Resources[] = made.map(({ resources }) => resources);
  return bundles.filter((bundle) => bundle instanceof Resources).map((bundle) => bundle.get("cpus"));
}

async function placements(create: typeof createScheduler | typeof createSchedulerSync): Promise<string[]> {
  const { warnings, ...settings } = hadoopOptions(new TextEncoder().encode(XML));
  const scheduler = await create(settings);
  for (const agent of AGENTS) await scheduler.addAgent(agent);
  const constraints = [[{ attribute: "host", matches: "west-\\d+" }]];
  await scheduler.submit({ id: "job", queue: "default", asks: [{ resources: "cpus:1;mem:1024", constraints }] });
  const restored = await create({ restore: await scheduler.snapshot() });
  // With nothing else to wait for, a call alone must keep the process alive.
  await new Promise((resolve) => setTimeout(resolve, 10));
  const { placed } = await restored.schedule();
  await Promise.all([scheduler.close(), restored.close()]);
  return [...warnings.map(({ code }) => code), ...placed.map(({ agentId }) => agentId)];
}

/** Enough agents for a snapshot to be encoded on a thread. */
async function copies(): Promise<{ agents: number[]; areSnapshotsEqual: boolean }> {
  const [parent, twin] = [await createScheduler({ clock: () => 0 }), createSchedulerSync({ clock: () => 0 })];
  const agents = Array.from({ length: 500 }, (_, index) => ({ id: `node-${index}`, resources: `cpus:${1 + index}` }));
  for (const agent of agents) for (const scheduler of [parent, twin]) void scheduler.addAgent(agent);
  const [fork] = await Promise.all([parent.fork(), parent.removeAgent("node-0")]);
  const areSnapshotsEqual = String(await fork.snapshot()) === String(twin.fork().snapshot());
  return { agents: [(await parent.agents()).length, (await fork.agents()).length], areSnapshotsEqual };
}

/** Three requests take turns on one GPU. The dispatcher is left open too. */
async function dispatches(): Promise<number[]> {
  const dispatcher = await createDispatcher({
    agents: [{ id: "pool", resources: "gpus:1" }],
    queues: { tenants: {} },
  });
  const run = (user: string): Promise<readonly number[]> =>
    dispatcher.run({ queue: "tenants", user, resources: "gpus:1" }, async (lease) => {
      await new Promise((resolve) => setTimeout(resolve, 1));
      return lease.gpuIndices;
    });
  return (await Promise.all(["ada", "bob", "cy"].map(run))).flat();
}

async function refusal(): Promise<string | undefined> {
  const scheduler = await createScheduler();
  // @ts-expect-error: an agent has an id
  const error: unknown = await scheduler.addAgent({ resources: "cpus:1" }).catch((error: unknown) => error);
  return error instanceof FairlotError ? error.code : undefined;
}

async function main(): Promise<object> {
  return {
    offers: [await offers(createAllocator), await offers(createAllocatorSync)],
    placements: [await placements(createScheduler), await placements(createSchedulerSync)],
    copies: await copies(),
    dispatches: await dispatches(),
    refusal: await refusal(),
  };
}

void main().then((outcome) => console.log(JSON.stringify(outcome)));
