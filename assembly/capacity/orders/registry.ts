import { ApplicationOrder } from "../state/policy";
import { FairOrder } from "./fair";
import { FairByDemandOrder } from "./fair-by-demand";
import { FifoOrder } from "./fifo";

/** By the protocol's Order. */
export function makeOrders(): StaticArray<ApplicationOrder> {
  return [new FifoOrder(), new FairOrder(), new FairByDemandOrder()];
}
