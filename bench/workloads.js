// Each workload sets a cluster up through the public API, and returns the part to time, which returns what it did.
// `size` scales the cluster: at 1, the first four have the shapes of Mesos' own allocator benchmarks.

const range = (count) => [...Array(Math.max(1, Math.round(count))).keys()];

function addAgents(allocator, count, resourcesOf) {
  return Promise.all(range(count).map((i) => allocator.addAgent({ id: `agent-${i}`, resources: resourcesOf(i) })));
}

async function busyThenIdleCycle(allocator) {
  const busy = await allocator.allocate();
  const idle = await allocator.allocate();
  return `${busy.length + idle.length} offers`;
}

/** A framework that launches as many like tasks from an offer as fit, within its allowance. */
class Launcher {
  constructor({ cpus, mem, perOffer, wanted = Infinity }) {
    Object.assign(this, { cpus, mem, perOffer, wanted, resources: `cpus:${cpus};mem:${mem}` });
  }

  launchesFor(offer, taskIds) {
    const byCpus = Math.round(offer.resources.get("cpus") * 1000) / Math.round(this.cpus * 1000);
    const count = Math.floor(Math.min(byCpus, offer.resources.get("mem") / this.mem, this.perOffer, this.wanted));
    const launches = [];
    while (launches.length < count) {
      const taskId = `task-${taskIds.length}`;
      taskIds.push(taskId);
      launches.push({ type: "launch", taskId, resources: this.resources });
    }
    this.wanted -= count;
    return launches;
  }
}

/** Two ways to answer a cycle's offers and to end tasks. Each returns the calls that it made. */
export const ONE_BY_ONE = {
  accept: (allocator, offers, launchesFor) =>
    offers.map((offer) => allocator.accept(offer.id, launchesFor(offer), { refuseSeconds: 0 })),
  release: (allocator, taskIds) => taskIds.map((taskId) => allocator.release(taskId)),
};
export const MANY_AT_ONCE = {
  accept(allocator, offers, launchesFor) {
    const acceptances = offers.map((offer) => ({ offerIds: offer.id, operations: launchesFor(offer) }));
    return [allocator.acceptMany(acceptances, { refuseSeconds: 0 })];
  },
  release: (allocator, taskIds) => [allocator.releaseMany(taskIds)],
};

/** Every role has a guarantee that is also its limit: five in six of half an agent, the others of two agents. */
async function quota(allocator, size) {
  const agentShare = (part) => `cpus:${2 * part};mem:${2048 * part};disk:${2048 * part}`;
  await addAgents(allocator, 3000 * size, () => agentShare(1));
  const roles = range(3000 * size).flatMap((i) => {
    const amount = agentShare(i < 2500 * size ? 0.5 : 2);
    return [
      allocator.addFramework({ id: `framework-${i}`, roles: [`role${i}`] }),
      allocator.setQuota(`role${i}`, { guarantees: amount, limits: amount }),
    ];
  });
  await Promise.all(roles);
  return () => busyThenIdleCycle(allocator);
}

/** As many frameworks as agents, two to a role, and no quota. */
async function fairShare(allocator, size) {
  await addAgents(allocator, 2000 * size, () => "cpus:2;mem:2048;disk:2048");
  const describe = (i) => ({ id: `framework-${i}`, roles: [`role${Math.floor(i / 2)}`] });
  await Promise.all(range(2000 * size).map((i) => allocator.addFramework(describe(i))));
  return () => busyThenIdleCycle(allocator);
}

/** 100 frameworks refuse every offer for a day, until each has refused every agent. */
async function decline(allocator, size) {
  const ports = range(16).map((i) => `${20_000 + 100 * i}-${20_049 + 100 * i}`);
  await addAgents(allocator, 1000 * size, () => `cpus:8;mem:2048;disk:3072;ports:[${ports}]`);
  await Promise.all(range(100).map((i) => allocator.addFramework({ id: `framework-${i}`, roles: ["*"] })));
  return async () => {
    let count = 0;
    for (let offers = await allocator.allocate(); offers.length > 0; offers = await allocator.allocate()) {
      count += offers.length;
      await Promise.all(offers.map(({ id }) => allocator.decline(id, { refuseSeconds: 24 * 3600 })));
    }
    return `${count} offers`;
  };
}

/** Services, builds and batch jobs launch all their tasks on a few large agents, and suppress when they have. */
async function mixed(allocator, size, way = ONE_BY_ONE) {
  await addAgents(allocator, 80 * size, () => "cpus:64;mem:488000");
  const kinds = [
    { count: 4, role: (i) => `service${i}`, cpus: 0.07, mem: 400, perOffer: 100, wanted: 4000 * size },
    { count: 500 * size, role: () => "builds", cpus: 0.1, mem: 4000, perOffer: 1, wanted: 5 },
    { count: 50 * size, role: (i) => `batch${i}`, cpus: 1, mem: 1000, perOffer: 5, wanted: 20 },
  ];
  const launchers = new Map();
  for (const kind of kinds) {
    for (const i of range(kind.count)) {
      const id = `framework-${launchers.size}`;
      launchers.set(id, new Launcher(kind));
      await allocator.addFramework({ id, roles: [kind.role(i)] });
    }
  }
  return async () => {
    const taskIds = [];
    const launchesFor = (offer) => launchers.get(offer.frameworkId).launchesFor(offer, taskIds);
    for (let before = -1; taskIds.length > before;) {
      before = taskIds.length;
      const offers = await allocator.allocate();
      const calls = way.accept(allocator, offers, launchesFor);
      for (const { frameworkId } of offers) {
        if (launchers.get(frameworkId).wanted === 0) calls.push(allocator.suppress(frameworkId));
      }
      await Promise.all(calls);
    }
    return `${taskIds.length} tasks`;
  };
}

/** Uneven agents, some with GPUs, under a weighted tree with some quota. Tasks start and end over five cycles. */
async function churn(allocator, size, way = ONE_BY_ONE) {
  await addAgents(allocator, 5000 * size, (i) => {
    const plain = `cpus:${16 + 8 * (i % 7)};mem:${16_384 * (4 + (i % 11))};disk:${400_000 + i};gpus:${i % 10 ? 0 : 8}`;
    return `${plain};ports:[31000-32000]`;
  });
  const launchers = new Map();
  const calls = range(10).map((i) => allocator.setWeight(`org${i}`, 1 + (i % 3)));
  for (const i of range(1000 * size)) {
    const role = i % 20 === 0 ? `service${i}` : `org${i % 10}/team${i % 97}/project${i}`;
    launchers.set(role, new Launcher({ cpus: (1 + (i % 4)) / 2, mem: 1024 * (1 + (i % 5)), perOffer: 2 }));
    calls.push(allocator.addFramework({ id: role, roles: [role], capabilities: i % 3 ? [] : ["GPU_RESOURCES"] }));
    if (i % 20 > 0) continue;
    calls.push(allocator.setQuota(role, { guarantees: "cpus:100;mem:409600", limits: "cpus:200;mem:819200" }));
  }
  await Promise.all(calls);
  return async () => {
    const taskIds = [];
    const launchesFor = (offer) => launchers.get(offer.frameworkId).launchesFor(offer, taskIds);
    for (let cycle = 0, ended = 0; cycle < 5; cycle++) {
      const answers = way.accept(allocator, await allocator.allocate(), launchesFor);
      const ending = taskIds.slice(ended, (ended = Math.ceil(taskIds.length / 2)));
      await Promise.all(answers.concat(way.release(allocator, ending)));
    }
    return `${taskIds.length} tasks`;
  };
}

export const workloads = { quota, "fair-share": fairShare, decline, mixed, churn };
