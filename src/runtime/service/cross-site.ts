import type { FastifyRequest } from "fastify";
import { HttpError } from "./errors.js";

/** All that the dashboard changes. */
const DASHBOARD_ROUTES = ["/v1/jobs/:id/kill"];

/**
 * For a request with Basic authentication. A browser adds that by itself, also to what another site makes it send, so a
 * change must be known to come from the dashboard. Another site can add a header only with leave by CORS, which is never
 * given here. Should a proxy give it, the browser still says where the request comes from.
 */
export function refuseCrossSite({ method, headers, routeOptions }: FastifyRequest): void {
  if (method === "GET" || method === "HEAD") return;
  const site = headers["sec-fetch-site"] ?? "same-origin";
  const isOwn = headers["x-requested-with"] === "fairlot" && site === "same-origin";
  if (isOwn && DASHBOARD_ROUTES.includes(routeOptions.url ?? "")) return;
  // After a 401, the browser would forget the password and ask for another.
  throw new HttpError(403, "FORBIDDEN", "a change needs the token as Authorization: Bearer TOKEN, not as a password");
}
