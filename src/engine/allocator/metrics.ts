import { counter, gauge, gauges } from "../common/metrics.js";
import type { Metric } from "../common/types.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import type { Quantities } from "../resources/bundle.js";
import type { AllocatorLink } from "./link.js";
import { type RoleRow, readRoles } from "./roles.js";
import { type Totals, readTotals } from "./totals.js";

function clusterMetrics({ counters, total, held, ...totals }: Totals): Metric[] {
  const zeros = [...total.keys()].map((name): [string, number] => [name, 0]);
  return [
    counter("cycles", counters.cycles),
    counter("offers_made", counters.offersMade),
    counter("offers_rescinded", counters.offersRescinded),
    counter("tasks_started", counters.tasksStarted),
    gauge("agents", totals.activeAgents, { state: "active" }),
    gauge("agents", totals.agents - totals.activeAgents, { state: "inactive" }),
    gauge("frameworks", totals.frameworks),
    gauge("offers", totals.offers),
    gauge("tasks", totals.tasks),
    gauge("refusals", totals.refusals),
    ...gauges("cluster_resources", total),
    ...gauges("held_resources", new Map([...zeros, ...held])),
    ...gauges("headroom_resources", totals.headroom),
  ];
}

function consumedBy({ reserved, heldPlain }: RoleRow): Quantities {
  const consumed = new Map(reserved);
  for (const [name, amount] of heldPlain) consumed.set(name, (consumed.get(name) ?? 0) + amount);
  return consumed;
}

/** Samples of one name stand together, as Prometheus' text format wants them. */
function roleMetrics(rows: RoleRow[]): Metric[] {
  return [
    ...rows.map(({ role, share }) => gauge("role_dominant_share", share, { role })),
    ...rows.flatMap((row) => gauges("role_consumed_resources", consumedBy(row), { role: row.role })),
    ...rows.flatMap(({ role, guarantees }) => gauges("role_guaranteed_resources", guarantees, { role })),
    ...rows.flatMap(({ role, limits }) => gauges("role_limit_resources", limits, { role })),
  ];
}

export function metrics(link: AllocatorLink): Outcome<Metric[]> {
  const now = link.clock.now();
  link.begin(Op.ReadTotals).push(now).end();
  link.begin(Op.ListRoles).end();
  return link.channel.call((results) => {
    const cluster = clusterMetrics(readTotals(link, results));
    return cluster.concat(roleMetrics(readRoles(link, results).filter((row) => row.role !== "")));
  });
}
