import type { Answers, Wait } from "./data.js";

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

/** An answer has not come yet, and should have. */
export class Overdue extends Error {}

export function describeFailure(error: unknown): string {
  if (error instanceof Overdue) return "The server does not answer.";
  if (!(error instanceof Refusal)) return "The server cannot be reached.";
  if (error.status === 401) return "The token is no longer accepted. Reload the page to give another.";
  return `The server says: ${error.message}.`;
}

/** The browser adds the password that it asked for. */
async function send(url: URL, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { cache: "no-store", ...init });
  if (response.ok) return response;
  const { error } = (await response.json()) as { error: { message: string } };
  throw new Refusal(response.status, error.message);
}

function urlOf(path: string, query: Query = {}): URL {
  // Not relative to the document, whose address may hold a password, which fetch refuses.
  const url = new URL(`v1/${path}`, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  return url;
}

function get(path: string, query: Query, signal: AbortSignal): Promise<Response> {
  return send(urlOf(path, query), { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) });
}

async function getJson<Answer>(path: string, query: Query, signal: AbortSignal): Promise<Answer> {
  return (await (await get(path, query, signal)).json()) as Answer;
}

/** Safari cannot iterate over a stream. */
async function* chunksOf(reader: ReadableStreamDefaultReader<Uint8Array> | undefined): AsyncIterable<Uint8Array> {
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) yield read.value;
}

const jobPath = (id: string): string => `jobs/${encodeURIComponent(id)}`;

export const api = {
  status: (signal: AbortSignal) => getJson<Answers["status"]>("status", {}, signal),
  agents: (signal: AbortSignal) => getJson<Answers["agents"]>("agents", {}, signal),
  queues: (partition: string, signal: AbortSignal) => getJson<Answers["queues"]>("queues", { partition }, signal),
  jobs: (query: Query, signal: AbortSignal) => getJson<Answers["jobs"]>("jobs", query, signal),
  job: (id: string, signal: AbortSignal) => getJson<Answers["job"]>(jobPath(id), {}, signal),
  async why(id: string, signal: AbortSignal): Promise<Wait> {
    const { reasons, forecast } = await getJson<Answers["why"]>(`${jobPath(id)}/why`, { forecast: "true" }, signal);
    return { reasons: reasons.map(({ message }) => message), forecast };
  },
  usage: (signal: AbortSignal) => getJson<Answers["usage"]>("usage", {}, signal),
  /** One that follows lasts as long as the attempt. */
  async logs(
    id: string,
    query: Query,
    signal: AbortSignal,
  ): Promise<{ offset: number; chunks: AsyncIterable<Uint8Array> }> {
    const path = `${jobPath(id)}/logs`;
    const { headers, body } = await (query.follow ? send(urlOf(path, query), { signal }) : get(path, query, signal));
    return { offset: Number(headers.get("fairlot-offset")), chunks: chunksOf(body?.getReader()) };
  },
  logsUrl: (id: string, query: Query) => urlOf(`${jobPath(id)}/logs`, query).href,
  async kill(id: string): Promise<void> {
    // The server takes the password for this only with a header that no other site can make the browser send.
    const headers = { "x-requested-with": "fairlot" };
    await send(urlOf(`${jobPath(id)}/kill`), { method: "POST", headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  },
};
