import type { IncomingMessage } from "node:http";
import { type ConnectionFlags, type Endpoint, endpointFinder } from "./endpoints.js";
import { type Request, exchange, readJson } from "./exchange.js";
import { RemoteError } from "./remote-error.js";

/** Asks a service's servers in turn, starting with the one that answered last. */
export class Client {
  readonly #findEndpoints: () => Endpoint[];
  #first = 0;

  constructor(flags: ConnectionFlags) {
    this.#findEndpoints = endpointFinder(flags);
  }

  /** With `isRepeatable: false`, a request that may have arrived goes to no other server. */
  json<Answer>(request: Request, { isRepeatable = true } = {}): Promise<Answer> {
    const ask = async (endpoint: Endpoint): Promise<unknown> => readJson(endpoint, await exchange(endpoint, request));
    return this.#inTurn(ask, isRepeatable) as Promise<Answer>;
  }

  stream(request: Request): Promise<IncomingMessage> {
    return this.#inTurn((endpoint) => exchange(endpoint, request), true);
  }

  async #inTurn<Answer>(ask: (endpoint: Endpoint) => Promise<Answer>, isRepeatable: boolean): Promise<Answer> {
    const endpoints = [...this.#findEndpoints().entries()];
    const failures: RemoteError[] = [];
    for (const [index, endpoint] of [...endpoints.slice(this.#first), ...endpoints.slice(0, this.#first)]) {
      try {
        const answer = await ask(endpoint);
        this.#first = index;
        return answer;
      } catch (error) {
        if (!(error instanceof RemoteError) || error.kind === "refused") throw error;
        if (error.kind === "unsure" && !isRepeatable) throw error;
        failures.push(error);
      }
    }
    const kind = (["unsure", "absent"] as const).find((kind) => failures.some((each) => each.kind === kind));
    throw new RemoteError(kind ?? "unfit", failures.map(({ message }) => message).join(". And "));
  }
}
