// What the current command has placed, and how the host hears of it.
import { List } from "../../collections/list";
import { emitContainer } from "../../generated/scheduler";
import { sendPartIfDue } from "../../wire/parts";
import { settings } from "../config/settings";
import { Container } from "../state/container";

/** Drafts are at its end until they start or are put back. */
export const placed = new List<Container>();

let written = 0;
let isWithheld = false;

/** From now on the host hears of none. */
export function withholdPlaced(): void {
  isWithheld = true;
}

/** Call in `schedule` when there are no drafts. It writes containers while all that they name is still in the cache. */
export function passOnPlaced(): void {
  // With preemption, any of them may yet be taken back.
  if (!settings.preemption.kills) writePlaced(true);
}

/** Writes the rest, and starts afresh. */
export function endPlaced(maySendParts: bool): void {
  writePlaced(maySendParts);
  placed.truncate((written = 0));
}

function writePlaced(maySendParts: bool): void {
  if (isWithheld) return;
  while (written < placed.length) {
    const container = placed.at(written++);
    if (!container.isTakenBack) emitContainer(container);
    if (maySendParts) sendPartIfDue();
  }
}
