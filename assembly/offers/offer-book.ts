import { NONE } from "../../src/engine/kernel/constants";
import { List } from "../collections/list";
import { Holding } from "./holding";

/** The unanswered offers, oldest first. Ids only grow, so they are found by bisection; gaps are closed now and then. */
class OfferBook {
  size: i32 = 0;
  /** No offer is before this place. */
  private start: i32 = 0;
  private lastFound: i32 = NONE;
  private ids: List<f64> = new List<f64>();
  private offers: List<Holding | null> = new List<Holding | null>();

  /** One past the last place that `at` may be asked for. */
  @inline
  get end(): i32 {
    return this.ids.length;
  }

  @inline
  at(place: i32): Holding | null {
    return this.offers.at(place);
  }

  @inline
  add(offer: Holding): void {
    this.ids.push(offer.serial);
    offer.place = this.offers.push(offer);
    this.size++;
  }

  find(id: f64): Holding | null {
    // Offers are mostly answered in the order they were made.
    let place = this.lastFound + 1;
    if (place >= this.end || this.ids.at(place) !== id) place = this.placeOf(id);
    if (place === NONE) return null;
    this.lastFound = place;
    return this.offers.at(place);
  }

  /** Oldest first. */
  values(): Array<Holding> {
    const all = new Array<Holding>(0);
    for (let place = 0; place < this.end; place++) if (this.at(place) !== null) all.push(this.at(place)!);
    return all;
  }

  oldest(): Holding | null {
    while (this.start < this.end && this.offers.at(this.start) === null) this.start++;
    return this.size === 0 ? null : this.offers.at(this.start);
  }

  remove(offer: Holding): void {
    this.offers.set(offer.place, null);
    if (--this.size === 0 || (this.end > 4096 && this.size * 8 < this.end)) this.closeGaps();
  }

  private placeOf(id: f64): i32 {
    let from = 0;
    for (let end = this.end; from < end;) {
      const middle = (from + end) >> 1;
      if (this.ids.at(middle) < id) from = middle + 1;
      else end = middle;
    }
    return from < this.end && this.ids.at(from) === id ? from : NONE;
  }

  private closeGaps(): void {
    for (let place = this.start, kept = 0; kept < this.size; place++) {
      const offer = this.offers.at(place);
      if (offer === null) continue;
      offer.place = kept++;
      this.ids.set(offer.place, offer.serial);
      this.offers.set(offer.place, offer);
    }
    this.ids.truncate(this.size);
    this.offers.truncate(this.size);
    this.start = 0;
  }
}

export const offerBook = new OfferBook();
