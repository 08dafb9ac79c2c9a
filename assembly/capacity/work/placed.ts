// What the current command has placed, and how the host hears of it.
import { NONE } from "../../../src/kernel/protocol";
import { List } from "../../collections/list";
import { sendPartIfDue } from "../../wire/parts";
import { output } from "../../wire/words";
import { Container } from "./container";

/** Drafts are at its end until they start or are put back. */
export const placed = new List<Container>();

let written = 0;

/** Call in `schedule` when there are no drafts. It writes containers while all that they name is still in the cache. */
export function passOnPlaced(): void {
  while (written < placed.length) {
    placed.at(written++).write();
    sendPartIfDue();
  }
}

/** Writes the rest, and starts afresh. */
export function endPlaced(): void {
  while (written < placed.length) placed.at(written++).write();
  output.int(NONE);
  placed.truncate((written = 0));
}
