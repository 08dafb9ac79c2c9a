import { Measure } from "../../../src/engine/kernel/queue-protocol";
import { input } from "../../wire/words";

/** A queue's part of its parent in one name. */
export class Allotment {
  constructor(
    readonly measure: Measure,
    readonly value: f64,
  ) {}
}

/** A guarantee or a maximum, as configured. */
class Portion {
  readonly byName: Map<i32, Allotment> = new Map<i32, Allotment>();

  constructor(private others: Allotment) {}

  static read(): Portion {
    const portion = new Portion(readPart());
    for (let left = input.int(); left > 0; left--) portion.byName.set(input.int(), readPart());
    return portion;
  }

  partOf(name: i32): Allotment {
    return this.byName.has(name) ? this.byName.get(name) : this.others;
  }
}

export class QueueSize {
  constructor(
    readonly guarantee: Portion,
    readonly maximum: Portion,
  ) {}

  static read(): QueueSize {
    return new QueueSize(Portion.read(), Portion.read());
  }
}

function readPart(): Allotment {
  return new Allotment(input.int(), input.number());
}
