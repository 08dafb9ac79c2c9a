import type { Answers } from "./data.js";

const TIMEOUT_MS = 20_000;

type Query = Record<string, string | number | undefined>;

/** The server answered, with an error. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function describeFailure(error: unknown): string {
  if (!(error instanceof Refusal)) return "The server cannot be reached.";
  if (error.status === 401) return "The token is no longer accepted. Reload the page to give another.";
  return `The server says: ${error.message}.`;
}

/** The browser adds the password that it asked for. */
async function get(path: string, query: Query, signal: AbortSignal): Promise<Response> {
  // Not relative to the document, whose address may hold a password, which fetch refuses.
  const url = new URL(`v1/${path}`, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  const response = await fetch(url, {
    cache: "no-store",
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  if (response.ok) return response;
  const { error } = (await response.json()) as { error: { message: string } };
  throw new Refusal(response.status, error.message);
}

async function getJson<Answer>(path: string, query: Query, signal: AbortSignal): Promise<Answer> {
  return (await (await get(path, query, signal)).json()) as Answer;
}

const jobPath = (id: string): string => `jobs/${encodeURIComponent(id)}`;

export const api = {
  status: (signal: AbortSignal) => getJson<Answers["status"]>("status", {}, signal),
  agents: (signal: AbortSignal) => getJson<Answers["agents"]>("agents", {}, signal),
  queues: (partition: string, signal: AbortSignal) => getJson<Answers["queues"]>("queues", { partition }, signal),
  jobs: (query: Query, signal: AbortSignal) => getJson<Answers["jobs"]>("jobs", query, signal),
  job: (id: string, signal: AbortSignal) => getJson<Answers["job"]>(jobPath(id), {}, signal),
  async why(id: string, signal: AbortSignal): Promise<string[]> {
    const { reasons } = await getJson<Answers["why"]>(`${jobPath(id)}/why`, {}, signal);
    return reasons.map(({ message }) => message);
  },
  async logs(id: string, query: Query, signal: AbortSignal): Promise<Uint8Array> {
    return new Uint8Array(await (await get(`${jobPath(id)}/logs`, query, signal)).arrayBuffer());
  },
};
