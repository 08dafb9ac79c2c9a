import { List } from "../collections/list";
import { FrozenBundle } from "../resources/frozen-bundle";
import { agents } from "./offer-agent";

/** The bundles of all offers, tasks and refusals, which those do not keep alive themselves. Some may repeat. */
export function listHeldBundles(): List<FrozenBundle> {
  const bundles = new List<FrozenBundle>();
  const all = agents.values();
  for (let i = 0; i < all.length; i++) {
    for (let holding = all[i].firstHolding; holding !== null; holding = holding!.nextOnAgent)
      add(bundles, holding.bundle);
    for (let refusal = all[i].firstRefusal; refusal !== null; refusal = refusal!.nextOnAgent)
      add(bundles, refusal.bundle);
  }
  return bundles;
}

function add(bundles: List<FrozenBundle>, bundle: FrozenBundle): void {
  if (bundles.length === 0 || bundles.at(bundles.length - 1) !== bundle) bundles.push(bundle);
}
