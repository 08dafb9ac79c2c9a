import { input } from "../../wire/words";
import { dominantShare } from "../contender";
import { visitOrder } from "../cycle";
import { Floor } from "../floor";
import { settings } from "../settings";

/** The first command of an allocator. */
export function configure(): void {
  visitOrder.configure(input.flag(), i64(input.number()));
  settings.filterGpuAgents = input.flag();
  settings.offerTimeoutMs = input.number();
  settings.floor = Floor.read();
  for (let left = input.int(); left > 0; left--) dominantShare.excluded.add(input.int());
}
