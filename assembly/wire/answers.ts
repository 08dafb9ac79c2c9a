// The status that a result starts with.
import { Status } from "../../src/engine/kernel/protocol";
import { Bundle } from "../resources/bundle";
import { writeBundle } from "./codec";
import { output } from "./words";

export function answer(status: Status): void {
  output.int(status);
}

export function answerWith(status: Status, detail: f64): void {
  output.int(status);
  output.number(detail);
}

export function answerWithBundle(status: Status, bundle: Bundle): void {
  output.int(status);
  writeBundle(bundle);
}

export function answerInsufficient(wanted: Bundle, there: Bundle): void {
  answerWithBundle(Status.Insufficient, wanted);
  writeBundle(there);
}
