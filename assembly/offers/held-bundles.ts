import { List } from "../collections/list";
import { FrozenBundle } from "../resources/frozen-bundle";
import { tasks } from "./holdings";
import { offerBook } from "./offer-book";
import { refusals } from "./refusals";

/**
 * The bundles of all offers, tasks and refusals, which those do not keep alive themselves. Some may repeat. It reads the
 * tables, since each step along an agent's lists would wait for memory.
 */
export function listHeldBundles(): List<FrozenBundle> {
  const bundles = new List<FrozenBundle>();
  for (let place = 0; place < offerBook.end; place++) {
    const offer = offerBook.at(place);
    if (offer !== null) add(bundles, offer.bundle);
  }
  const running = tasks.values();
  for (let i = 0; i < running.length; i++) add(bundles, running[i].bundle);
  for (let place = 0; place < refusals.expiries.size; place++) add(bundles, refusals.expiries.at(place).bundle);
  return bundles;
}

function add(bundles: List<FrozenBundle>, bundle: FrozenBundle): void {
  if (bundles.length === 0 || bundles.at(bundles.length - 1) !== bundle) bundles.push(bundle);
}
