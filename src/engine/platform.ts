// All that the engine takes from its runtime. `imports` in package.json chooses among the variants in platform/.
export * from "#platform";
export { startThread } from "#threads";
export type { Handler, Thread } from "./platform/threads/thread.js";
