// The numbers of Hadoop's own unit tests, through the public API.
import { readFileSync } from "node:fs";
import { FairlotError, createSchedulerSync, hadoopOptions } from "fairlot";
import { describe, expect, it } from "vitest";

const { cases } = JSON.parse(readFileSync("test/fixtures/hadoop/cases.json", "utf8"));
const ofKind = (kind) => cases.filter((each) => each.kind === kind).map((each) => [each.id, each]);
const prefixed = (prefix, values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [prefix + key, value]));
const load = (config, site = {}) =>
  hadoopOptions({ ...prefixed("yarn.scheduler.capacity.", config), ...site }, { onWarning() {} });
const queuesOf = (node) => [node, ...node.children.flatMap(queuesOf)];

function allocationLimits(least, most) {
  return prefixed("yarn.scheduler.", {
    "minimum-allocation-mb": least.memoryMB,
    "minimum-allocation-vcores": least.vcores,
    "maximum-allocation-mb": most.memoryMB,
    "maximum-allocation-vcores": most.vcores,
  });
}

class ScheduleCase {
  placed = [];
  /** By application, in the order placed. */
  history = new Map();

  constructor({ config, minimumAllocation, maximumAllocation, nodes, apps }) {
    Object.assign(this, { config, nodes, site: allocationLimits(minimumAllocation, maximumAllocation) });
    this.scheduler = createSchedulerSync({ ...load(config, this.site), onWarning() {} });
    for (const { id, memoryMB, vcores = 0, rack } of nodes) {
      this.scheduler.addAgent({ id, resources: { mem: memoryMB, cpus: vcores }, attributes: rack && { rack } });
    }
    for (const app of apps) this.submit({ app });
  }

  toAsks(requests) {
    const isNode = ({ at }) => this.nodes.some((node) => node.id === at);
    const counts = (some) => Object.fromEntries(some.map(({ at, count }) => [at, count]));
    return requests
      .filter(({ at }) => at === "*")
      .map(({ priority, memoryMB, vcores = 1, count }) => {
        const local = requests.filter((each) => each.priority === priority && each.at !== "*");
        const prefer = { agents: counts(local.filter(isNode)), racks: counts(local.filter((each) => !isNode(each))) };
        return { id: String(priority), order: priority, resources: { mem: memoryMB, cpus: vcores }, count, prefer };
      });
  }

  submit({ app: { id, user, queue, appPriority, requests } }) {
    this.scheduler.submit({ id, user, queue, priority: appPriority, asks: this.toAsks(requests) });
    this.history.set(id, []);
  }

  heartbeat({ node }) {
    this.placed = this.scheduler.heartbeat(node).placed;
    for (const container of this.placed) this.history.get(container.applicationId).push(container.id);
  }

  heartbeatAll() {
    for (const { id } of [...this.nodes, ...this.nodes]) this.heartbeat({ node: id });
  }

  ask({ app, requests }) {
    this.scheduler.ask(app, this.toAsks(requests));
  }

  finish({ app }) {
    this.scheduler.finish(app);
  }

  release({ app, containers, ordinal }) {
    const live = this.scheduler.containers().filter((each) => each.applicationId === app);
    const oldest = live.slice(0, containers === "all" ? undefined : containers).map((each) => each.id);
    for (const id of ordinal ? [this.history.get(app)[ordinal - 1]] : oldest)
      expect(this.scheduler.release(id)).toBe(true);
  }

  set({ config }) {
    this.config = { ...this.config, ...config };
    this.scheduler.configure(load(this.config, this.site));
  }

  repeat({ times, steps }) {
    for (let i = 0; i < times; i++) this.run(steps);
  }

  check() {}

  read(what, key) {
    const application = () => this.scheduler.application(key);
    const queue = () => queuesOf(this.scheduler.queueTree()).find((each) => each.path === key);
    const firstAsk = () => application().asks.find((ask) => ask.id === "1");
    return {
      usedMB: () => application().used.get("mem"),
      reservedMB: () => application().reserved.get("mem"),
      headroomMB: () => application().headroom.get("mem"),
      queueUsedMB: () => queue().used.get("mem"),
      nodeAllocatedMB: () =>
        this.scheduler
          .agents()
          .find((agent) => agent.id === key)
          .used.get("mem"),
      activeUsers: () => queue().activeUsers,
      pendingCount: () => firstAsk().pending,
      opportunities: () => firstAsk().opportunities,
    }[what]();
  }

  run(steps) {
    for (const [index, step] of steps.entries()) {
      this[step.op](step);
      const { assigned, ...numbers } = step.expect ?? {};
      if (assigned) expect(this.placed[0]?.locality ?? "none", `step ${index}`).toBe(assigned);
      for (const [what, values] of Object.entries(numbers)) {
        for (const [key, value] of Object.entries(values))
          expect(this.read(what, key), `step ${index}: ${what} of ${key}`).toBe(value);
      }
    }
  }
}

function preemptionConfig({ queues, total }, disabled = []) {
  const config = { "user-limit-factor": -1, "maximum-am-resource-percent": 0 };
  for (const { path, guaranteed, max } of queues) {
    const above = path.slice(0, path.lastIndexOf("."));
    const parent = queues.find((each) => each.path === above) ?? { guaranteed: total, max: total };
    config[`${above}.queues`] = [config[`${above}.queues`] ?? [], path.slice(above.length + 1)].flat().join();
    config[`${path}.capacity`] = (100 * guaranteed) / parent.guaranteed;
    config[`${path}.maximum-capacity`] = (100 * max) / parent.max;
  }
  for (const path of disabled) config[`${path}.disable_preemption`] = true;
  return config;
}

/** The usage may exceed the total, so the agent shrinks to that once it is adopted. */
function startPreemptionCase(spec, { disablePreemption }, unit, clock) {
  const site = {
    ...allocationLimits({ memoryMB: unit, vcores: 1 }, { memoryMB: 100 * unit, vcores: 1 }),
    ...prefixed("yarn.resourcemanager.monitor.capacity.preemption.", spec.policy),
    "yarn.resourcemanager.scheduler.monitor.enable": true,
  };
  const scheduler = createSchedulerSync({ ...load(preemptionConfig(spec, disablePreemption), site), clock });
  const resources = { mem: spec.containerSize * unit };
  scheduler.addAgent({ id: "n", resources: { mem: 2 * spec.total * unit } });
  for (const { path, used, pending, apps = [] } of spec.queues) {
    for (const id of apps) {
      scheduler.submit({ id, queue: path, asks: [{ resources, count: pending / apps.length / spec.containerSize }] });
      for (let i = 0; i < used / apps.length / spec.containerSize; i++) {
        const master = spec.firstContainerIsAM && i === 0;
        scheduler.adopt({ applicationId: id, askId: master ? "am" : "default", agentId: "n", resources, master });
      }
    }
  }
  scheduler.updateAgent("n", { resources: { mem: spec.total * unit } });
  return scheduler;
}

/**
 * Where `schedule` marks others than Hadoop, by case and run. It takes the newest of those that it may, and not from each
 * queue in proportion. It also stops as soon as a queue is within the tolerance, here at 55 for a guarantee of 50.
 */
const MARKED_BY_SCHEDULE = {
  "preempt-proportional": { 0: { appA: 0, appB: 10 } },
  "preempt-disabled-queue": { 1: { appB: 0, appC: 10 } },
  "preempt-hierarchy": { 0: { appA: 0, appC: 10 } },
  "preempt-spares-masters": { 0: { appD: 24, appC: 21, appB: 0 } },
};

describe("Hadoop's case", () => {
  it.each(ofKind("schedule"))("%s", (_id, spec) => new ScheduleCase(spec).run(spec.steps));

  it.each(ofKind("order"))("%s", (_id, { config, clusterMB, checks }) => {
    for (const { queueUsedMB, expectOrder } of checks) {
      const scheduler = createSchedulerSync(load(config));
      scheduler.addAgent({ id: "n", resources: { mem: clusterMB } });
      for (const [queue, mem] of Object.entries(queueUsedMB)) {
        scheduler.submit({ id: queue, queue });
        if (mem > 0) scheduler.adopt({ applicationId: queue, agentId: "n", resources: { mem } });
      }
      expect(scheduler.queueTree().children.map((child) => child.path)).toEqual(expectOrder);
    }
  });

  it.each(ofKind("validate"))("%s", (_id, { checks }) => {
    for (const { config, valid, source } of checks) {
      const start = () => createSchedulerSync(load(config));
      if (valid) expect(start, source).not.toThrow();
      else expect(start, source).toThrow(FairlotError);
    }
  });

  describe.each([
    ["heartbeat", 1],
    ["heartbeat", 1024],
    ["schedule", 1],
    ["schedule", 1024],
  ])("through %s, in units of %d MiB:", (method, unit) => {
    it.each(ofKind("preempt"))("%s", (caseId, spec) => {
      for (const [index, run] of spec.runs.entries()) {
        const ownMarks = method === "schedule" ? MARKED_BY_SCHEDULE[caseId]?.[index] : undefined;
        let nowMs = 0;
        const scheduler = startPreemptionCase(spec, run, unit, () => nowMs);
        for (const { atMs, expectMarked, expectKilled = {} } of run.rounds) {
          nowMs = atMs;
          const { marked, preempted } = scheduler[method]("n");
          const countOf = (containers, id) => containers.filter((each) => each.applicationId === id).length;
          for (const [id, count] of Object.entries(ownMarks ?? expectMarked))
            expect(countOf(marked, id), id).toBe(count);
          for (const [id, count] of Object.entries(expectKilled)) expect(countOf(preempted, id), id).toBe(count);
          expect(preempted).toHaveLength(Object.values(expectKilled).reduce((a, b) => a + b, 0));
        }
      }
    });
  });
});
