// Format 1 of an allocator's state. docs/snapshots.md describes it; restore.ts reads it.
import { readAgent } from "../common/agents.js";
import { BundleList, storeAgent } from "../common/bundle-list.js";
import { sealSnapshot } from "../common/snapshot-format.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import type { Quantities } from "../resources/bundle.js";
import type { ResourceJson } from "../resources/mesos-types.js";
import { toExactUnits } from "../resources/amount.js";
import { compareText } from "../checks.js";
import { sortedByName } from "../resources/parse.js";
import type { Resources } from "../resources/resources.js";
import { type FrameworkRow, readFrameworks } from "./frameworks.js";
import type { AllocatorLink } from "./link.js";
import { readTotals } from "./totals.js";
import { readOffers } from "./offers.js";
import { readRoles } from "./roles.js";
import { readTasks } from "./tasks.js";
import type { Offer } from "./types.js";

/** As Mesos JSON, which can say any name. */
function storeQuantities(quantities: Quantities): ResourceJson[] {
  return sortedByName(quantities).flatMap(([name, amount]) =>
    toExactUnits(amount).map((value) => ({ name, type: "SCALAR", scalar: { value } })),
  );
}

function storeFramework({ roles, ...framework }: FrameworkRow): object {
  return {
    ...framework,
    roles: roles.map(({ selector, floor, ...terms }) => ({
      ...terms,
      constraints: JSON.parse(selector.json) as unknown,
      minAllocatable: floor?.map(storeQuantities),
    })),
  };
}

/** The result of ListRefusals, in an order that depends on the refusals alone. */
function readRefusals(link: AllocatorLink, results: Results): (Omit<Offer, "id"> & { expiresAt: number })[] {
  const refusals = results.list(() => ({ expiresAt: results.next(), ...link.readHeld(results) }));
  return refusals.sort(
    (a, b) =>
      a.expiresAt - b.expiresAt ||
      compareText(a.agentId, b.agentId) ||
      compareText(a.frameworkId, b.frameworkId) ||
      compareText(a.role, b.role) ||
      compareText(a.resources.toString(), b.resources.toString()),
  );
}

function readState(link: AllocatorLink, results: Results, time: number): object {
  const bundles = new BundleList();
  const store = (row: { resources: Resources }): object => ({
    ...row,
    resources: bundles.indexOf(row.resources),
  });
  return {
    engine: "allocator",
    time,
    settings: { ...link.settings, minAllocatable: link.settings.minAllocatable.map(storeQuantities) },
    counters: readTotals(link, results).counters,
    skippedIds: link.skippedIds || undefined,
    agents: results.list(() => {
      const { serial, agent } = readAgent(link, results);
      return storeAgent(bundles, serial, agent);
    }),
    frameworks: readFrameworks(link, results).map(storeFramework),
    roles: readRoles(link, results)
      .filter((row) => row.role !== "")
      .map(({ role, weight, grants, ownGrants, guarantees, limits }) => {
        return {
          role,
          weight,
          grants,
          ownGrants,
          guarantees: storeQuantities(guarantees),
          limits: storeQuantities(limits),
        };
      }),
    tasks: readTasks(link, results).map(store),
    offers: readOffers(link, results).map(({ madeAt, offer }) => ({ ...store(offer), madeAt })),
    refusals: readRefusals(link, results).map(store),
    bundles: bundles.texts,
  };
}

export function snapshot(link: AllocatorLink): Outcome<Uint8Array> {
  const now = link.clock.now();
  link.begin(Op.ReadTotals).push(now).end();
  for (const op of [Op.ListAgents, Op.ListFrameworks, Op.ListRoles, Op.ListTasks, Op.ListOffers]) link.begin(op).end();
  link.begin(Op.ListRefusals).push(now).end();
  return link.channel.call((results) => sealSnapshot(readState(link, results, now)));
}
