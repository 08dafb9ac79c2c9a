import { Application } from "../state/application";
import { Partition } from "../state/partition";
import { ApplicationOrder, policy } from "../state/policy";

/** The application that holds the least. */
export class FairOrder extends ApplicationOrder {
  constructor() {
    super(true);
  }

  standingOf(application: Application, partition: Partition): f64 {
    return policy.calculator.holdingsOf(application, partition);
  }
}
