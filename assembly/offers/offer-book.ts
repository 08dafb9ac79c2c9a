import { Holding } from "./holding";

/** The unanswered offers, oldest first. Ids only grow, so they are found by position; gaps are closed now and then. */
class OfferBook {
  size: i32 = 0;
  /** No offer is before this place. */
  private start: i32 = 0;
  private ids: Array<f64> = new Array<f64>(0);
  private offers: Array<Holding | null> = new Array<Holding | null>(0);

  /** The place that the next offer will have. Places hold until an offer is removed. */
  @inline
  get end(): i32 {
    return this.ids.length;
  }

  @inline
  at(place: i32): Holding | null {
    return this.offers[place];
  }

  add(offer: Holding): void {
    this.ids.push(offer.serial);
    this.offers.push(offer);
    this.size++;
  }

  find(id: f64): Holding | null {
    const place = this.placeOf(id);
    return place < this.end && this.ids[place] === id ? this.offers[place] : null;
  }

  oldest(): Holding | null {
    while (this.start < this.end && this.offers[this.start] === null) this.start++;
    return this.size === 0 ? null : this.offers[this.start];
  }

  remove(offer: Holding): void {
    unchecked((this.offers[this.placeOf(offer.serial)] = null));
    if (--this.size === 0 || (this.end > 4096 && this.size * 8 < this.end)) this.closeGaps();
  }

  private placeOf(id: f64): i32 {
    const ids = this.ids;
    let end = ids.length;
    if (end === 0) return 0;
    // The latest offers have consecutive ids.
    const guess = f64(end - 1) - (ids[end - 1] - id);
    if (guess >= 0 && guess < end && ids[i32(guess)] === id) return i32(guess);
    let from = 0;
    while (from < end) {
      const middle = (from + end) >> 1;
      if (ids[middle] < id) from = middle + 1;
      else end = middle;
    }
    return from;
  }

  private closeGaps(): void {
    for (let place = this.start, kept = 0; kept < this.size; place++) {
      if (this.offers[place] === null) continue;
      this.ids[kept] = this.ids[place];
      this.offers[kept++] = this.offers[place];
    }
    this.ids.length = this.offers.length = this.size;
    this.start = 0;
  }
}

export const offerBook = new OfferBook();
