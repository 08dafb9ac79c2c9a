// What a forecast takes to end, and when.
import { Application } from "../state/application";
import { Container, byId } from "../state/container";
import { marks } from "../state/marks";
import { partitionsInOrder } from "../state/partition";
import { wantsMore } from "./outlook";

/** By the estimates. */
export function nextEndAt(): f64 {
  let time: f64 = Infinity;
  for (let i = 0; i < partitionsInOrder.length; i++) time = min(time, partitionsInOrder[i].deadlines.soonest);
  return time;
}

/** Those whose estimates have run out by then, and those that are preempted, by id. */
export function endingBy(time: f64): Array<Container> {
  const ending = new Array<Container>(0);
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].deadlines.listDue(time, ending);
  for (let i = 0; i < marks.all.length; i++) {
    const container = marks.all.at(i).container;
    if (container.isPreempted && container.endsAt > time) ending.push(container);
  }
  return ending.sort(byId);
}

/** A master that has no estimate lasts as long as its work. */
export function isDone(application: Application): bool {
  const asks = application.asks;
  for (let i = 0; i < asks.length; i++) {
    const ask = asks.at(i);
    if (ask.containers.length > 0 && (ask !== application.master || ask.containers.at(0).endsAt !== Infinity))
      return false;
  }
  return !wantsMore(application);
}
