// Clusters of n agents and n roles in which most roles can take nothing from most agents. A cycle that tries each role
// on each agent costs a hundred times as much at ten times n. Each shape is set up, and returns what is then timed.
import { Resources } from "fairlot";
import { placeAllSync } from "./place-all.js";

const MACHINE = "cpus:16;mem:65536;disk:100000;ports:[31000-32000]";
const SLICE = "cpus:1;mem:1024";

const repeat = (count, act) => Array.from({ length: count }, (_, index) => act(index));

function addAgents(allocator, n, specOf = () => ({})) {
  repeat(n, (i) => allocator.addAgent({ id: `a${i}`, resources: MACHINE, ...specOf(i) }));
}

function addFrameworks(allocator, n, specOf = () => ({})) {
  repeat(n, (i) => allocator.addFramework({ id: `f${i}`, roles: [`r${i}`], ...specOf(i, `r${i}`) }));
}

const cycle = (allocator) => () => allocator.allocate().length;

const withFloors = (floorOf) => (i, role) => ({ minAllocatable: { [role]: [floorOf(i)] } });

export const allocatorShapes = {
  /** For comparison: every agent goes to some role. */
  plain(allocator, n) {
    addAgents(allocator, n);
    addFrameworks(allocator, n);
    return cycle(allocator);
  },
  "at-limits"(allocator, n) {
    addAgents(allocator, n);
    addFrameworks(allocator, n);
    repeat(n, (i) => allocator.setQuota(`r${i}`, { limits: SLICE }));
    return cycle(allocator);
  },
  "at-limits-of-a-rare-name"(allocator, n) {
    addAgents(allocator, n, () => ({ resources: "cpus:16;mem:65536;tpus:8" }));
    addFrameworks(
      allocator,
      n,
      withFloors(() => "cpus:1;tpus:1"),
    );
    repeat(n, (i) => allocator.setQuota(`r${i}`, { limits: "tpus:0" }));
    return cycle(allocator);
  },
  "limits-kept-for-a-sibling"(allocator, n) {
    addAgents(allocator, n);
    addFrameworks(allocator, n, (i) => ({ roles: [`r${i}/busy`] }));
    repeat(n, (i) => allocator.setQuota(`r${i}`, { limits: SLICE }));
    repeat(n, (i) => allocator.setQuota(`r${i}/idle`, { guarantees: SLICE }));
    return cycle(allocator);
  },
  headroom(allocator, n) {
    addAgents(allocator, n);
    addFrameworks(allocator, n);
    allocator.setQuota("idle", { guarantees: { cpus: 16 * n, mem: 65536 * n } });
    return cycle(allocator);
  },
  /** The refusals themselves number agents times frameworks, so here each grows by the root of n. One more framework comes. */
  refusing(allocator, n) {
    const side = Math.round(10 * Math.sqrt(n));
    addAgents(allocator, side);
    addFrameworks(allocator, side);
    for (let offers; (offers = allocator.allocate()).length > 0;) {
      for (const { id } of offers) allocator.decline(id, { refuseSeconds: 3600 });
    }
    allocator.addFramework({ id: "late", roles: ["zzz"] });
    return cycle(allocator);
  },
  suppressed(allocator, n) {
    addAgents(allocator, n);
    addFrameworks(allocator, n, (i, role) => ({ suppressedRoles: i === n - 1 ? [] : [role] }));
    return cycle(allocator);
  },
  /** Of 200 different constraints, each rack suits one. */
  constraints(allocator, n) {
    addAgents(allocator, n, (i) => ({ attributes: { rack: `k${100 + (i % 100)}` } }));
    const wish = (rack) => [[{ attribute: "rack", equals: `k${rack}` }]];
    addFrameworks(allocator, n, (i, role) => ({ constraints: { [role]: wish(i < n - 100 ? i % 100 : 200 - n + i) } }));
    return cycle(allocator);
  },
  scraps(allocator, n) {
    addAgents(allocator, n, (i) => ({ resources: `cpus:0.005;mem:${1 + (i % 31)};disk:1000;ports:[1-100]` }));
    addFrameworks(allocator, n);
    return cycle(allocator);
  },
  /** Only one framework is content with what there is. */
  "scraps-and-own-floors"(allocator, n) {
    addAgents(allocator, n, () => ({ resources: "cpus:2;mem:2048" }));
    addFrameworks(
      allocator,
      n,
      withFloors((i) => (i === n - 1 ? SLICE : `cpus:${4 + (i % 8)};mem:${1024 + i}`)),
    );
    return cycle(allocator);
  },
  "gpus-unwanted"(allocator, n) {
    addAgents(allocator, n, () => ({ resources: `${MACHINE};gpus:8` }));
    addFrameworks(allocator, n);
    return cycle(allocator);
  },
  reservations(allocator, n) {
    addAgents(allocator, n, (i) => ({ resources: `cpus(r${i}):16;mem(r${i}):65536;ports:[31000-32000]` }));
    addFrameworks(allocator, n);
    return cycle(allocator);
  },
  "deep-tree"(allocator, n) {
    const pathOf = (i) => repeat(20, (level) => `t${(i >> (19 - level)) & 1}`).join("/");
    addAgents(allocator, n);
    addFrameworks(allocator, n, (i) => ({ roles: [pathOf(i)] }));
    repeat(n, (i) => allocator.setQuota(pathOf(i), { guarantees: SLICE, limits: SLICE }));
    return cycle(allocator);
  },
  /** Each agent has one of 200 names, each role is guaranteed some of one, and the first 100 names are wanted by none. */
  "many-names"(allocator, n) {
    addAgents(allocator, n, (i) => ({ resources: `${SLICE};x${i % 200}:4` }));
    addFrameworks(
      allocator,
      n,
      withFloors((i) => `x${100 + (i % 100)}:1`),
    );
    repeat(n, (i) => allocator.setQuota(`r${i}`, { guarantees: `x${100 + (i % 100)}:4` }));
    return cycle(allocator);
  },
  "fragmented-ports"(allocator, n) {
    const ports = Resources.parse(`ports:[${repeat(1000, (i) => `${2 * i}-${2 * i}`)}]`);
    addAgents(allocator, n, (i) => ({
      resources: ports.add({ cpus: 16, mem: 65536, ports: `[${3000 + i}-${3000 + i}]` }),
    }));
    addFrameworks(allocator, n);
    repeat(n, (i) => allocator.setQuota(`r${i}`, { limits: SLICE }));
    return cycle(allocator);
  },
};

const pass = (scheduler) => () => placeAllSync(scheduler).length;

/** Five asks for each agent, no two alike. */
function addHopeless(scheduler, n, resourcesOf, askOf) {
  repeat(n, (i) => scheduler.addAgent({ id: `a${i}`, resources: resourcesOf(i), attributes: { rack: `k${i % 50}` } }));
  repeat(5 * n, (i) => scheduler.submit({ id: `j${i}`, user: `u${i % 100}`, asks: [askOf(i, i / 100)] }));
}

/** Some agent has the cpus for each, and some the memory, but none has both. */
function addLopsided(scheduler, n) {
  const resourcesOf = (i) => ({ cpus: 1 + (i % 64), mem: 4096 * (64 - (i % 64)) + (i % 1000) });
  addHopeless(scheduler, n, resourcesOf, (i, bit) => ({
    resources: { cpus: 2 + (i % 60), mem: 4096 * (66 - (i % 60)) + bit },
  }));
}

export const schedulerShapes = {
  "asks-fit-nowhere"(scheduler, n) {
    addLopsided(scheduler, n);
    return pass(scheduler);
  },
  "asks-for-what-nobody-has"(scheduler, n) {
    const wishes = [
      (mem) => ({ resources: { mem, tpus: 1 } }),
      (mem) => ({ resources: { mem, ports: "[80-80]" } }),
      (mem) => ({ resources: { mem }, constraints: [[{ attribute: "rack", equals: "none" }]] }),
      (mem) => ({ resources: { mem, cpus: 9 }, gang: true, count: n + 1 }),
    ];
    addHopeless(
      scheduler,
      n,
      () => MACHINE,
      (i, bit) => wishes[i % 4](1 + bit),
    );
    return pass(scheduler);
  },
  /** Ten small jobs come and go, each with its own calls of `schedule`. */
  "work-beside-those"(scheduler, n) {
    addLopsided(scheduler, n);
    placeAllSync(scheduler);
    const runOne = (i) => {
      scheduler.submit({ id: `small${i}`, asks: [{ resources: SLICE }] });
      const placed = placeAllSync(scheduler);
      scheduler.finish(`small${i}`);
      return placed.length + placeAllSync(scheduler).length;
    };
    return () => repeat(10, runOne).reduce((a, b) => a + b);
  },
};
