// Weighted, hierarchical DRF by progressive filling: one task at a time, to whoever holds least, on the first agent with
// room. Resources are `{ cpus, mem }`, a framework has one role, and only top-level roles have guarantees.
const NAMES = ["cpus", "mem"];

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

/** How many tasks each framework launches. */
export function fillProgressively({ agents, roles = {}, frameworks }) {
  const free = agents.flatMap(({ count = 1, resources }) => Array.from({ length: count }, () => ({ ...resources })));
  const total = Object.fromEntries(NAMES.map((name) => [name, sum(free, (agent) => agent[name])]));
  const all = frameworks.map(({ roles: [role], ...rest }) => ({ ...rest, role, launched: 0 }));

  const within = (role) => all.filter((each) => `${each.role}/`.startsWith(`${role}/`));
  const held = (members, name) => sum(members, ({ task, launched }) => task[name] * launched);
  const unmet = (role, name) => Math.max(0, (roles[role]?.guarantees?.[name] ?? 0) - held(within(role), name));
  const pathOf = ({ role }) => role.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
  const agentFor = ({ task }) => free.find((agent) => NAMES.every((name) => agent[name] >= task[name]));
  const isOwed = (framework) => NAMES.some((name) => unmet(pathOf(framework)[0], name) > 0);

  function quotaAllows(framework, name) {
    const path = pathOf(framework);
    const headroom = sum(Object.keys(roles), (role) => unmet(role, name));
    const surplus = Math.max(0, total[name] - held(all, name) - headroom);
    const rooms = path.map((role) => (roles[role]?.limits?.[name] ?? Infinity) - held(within(role), name));
    return framework.task[name] <= Math.min(unmet(path[0], name) + surplus, ...rooms);
  }

  function rank(members, weight, name) {
    const share = Math.max(...NAMES.map((resource) => held(members, resource) / total[resource])) / weight;
    return [share, sum(members, ({ launched }) => launched), name];
  }

  /** From the top-level role down to the framework, past the entry for its role's own frameworks. */
  function ranksOf(framework) {
    const ofRoles = pathOf(framework).flatMap((role) => rank(within(role), roles[role]?.weight ?? 1, role));
    const own = all.filter(({ role }) => role === framework.role);
    return [...ofRoles, ...rank(own, 1, ""), ...rank([framework], 1, framework.id)];
  }

  function compare(a, b) {
    const [first, second] = [ranksOf(a), ranksOf(b)];
    const index = first.findIndex((value, at) => value !== second[at]);
    return first[index] < second[index] ? -1 : 1;
  }

  for (;;) {
    const able = all.filter(
      (each) => each.launched < each.tasks && agentFor(each) && NAMES.every((name) => quotaAllows(each, name)),
    );
    const [next] = (able.some(isOwed) ? able.filter(isOwed) : able).sort(compare);
    if (next === undefined) return all.map(({ launched }) => launched);
    const agent = agentFor(next);
    for (const name of NAMES) agent[name] -= next.task[name];
    next.launched++;
  }
}
