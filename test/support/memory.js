import { measureMemory } from "../../dist/engine/generated/symbols.js";

/** `{ liveBytes, memoryBytes }` of the channel's kernel, after a collection. */
export function memoryOf(channel) {
  return measureMemory({ channel }, {}, (memory) => memory);
}
