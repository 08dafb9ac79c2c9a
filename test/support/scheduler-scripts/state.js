// A scheduler's state as docs/snapshots.md describes it, for what no other call reports.
import { inflateRawSync } from "node:zlib";

export const contentOf = (snapshot) => JSON.parse(inflateRawSync(snapshot.subarray(12, -32)));

export function stateOf(scheduler) {
  const state = contentOf(scheduler.snapshot());
  const asks = state.applications.flatMap((application) => application.asks.map((ask) => ({ ...ask, application })));
  const askOf = ({ applicationId, askId }) =>
    asks.find((ask) => ask.application.id === applicationId && ask.id === askId);
  return { ...state, asks, askOf };
}

export const queuesOf = (node) => [node, ...node.children.flatMap(queuesOf)];
