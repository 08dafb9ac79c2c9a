import { Application } from "../state/application";
import { Partition } from "../state/partition";
import { ApplicationOrder } from "../state/policy";

/** The highest priority, and then the first submitted. */
export class FifoOrder extends ApplicationOrder {
  constructor() {
    super(false);
  }

  standingOf(application: Application, _partition: Partition): f64 {
    return 0 - f64(application.priority);
  }
}
