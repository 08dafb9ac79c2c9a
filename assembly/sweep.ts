// The kernel's half of giving back interned names: it says which are in use, and forgets the others.
import { Space } from "../src/engine/kernel/protocol";
import { attributeSets, forgetConstraints } from "./agents/attributes";
import { forgetPartition } from "./capacity/commands/configure";
import { markQueueSymbols } from "./capacity/commands/symbols-in-use";
import { roles } from "./offers/role";
import { markOfferSymbols } from "./offers/symbols-in-use";
import { kinds } from "./wire/codec";
import { SymbolMarks } from "./wire/symbol-marks";
import { input } from "./wire/words";

export function listSymbols(): void {
  const marks = new SymbolMarks();
  markOfferSymbols(marks);
  markQueueSymbols(marks);
  marks.write();
}

export function forget(): void {
  const space = input.int();
  for (let left = input.int(); left > 0; left--) {
    const id = input.int();
    if (space === Space.Kind) kinds.remove(id);
    else if (space === Space.Role) roles.remove(id);
    else if (space === Space.Attributes) attributeSets.remove(id);
    else if (space === Space.Constraints) forgetConstraints(id);
    else if (space === Space.Partition) forgetPartition(id);
  }
}
