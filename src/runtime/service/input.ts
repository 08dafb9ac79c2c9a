// How a request's parts are read and checked.
import type { FastifyInstance } from "fastify";
import type { ZodType } from "zod";
import { shorten } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { describeIssue } from "../../files/schemas.js";
import { messageOf } from "../../system/failures.js";

const PARTS: Record<string, string | undefined> = { querystring: "the query", params: "the path" };
/** More than a job has room for. Zod lists every fault, and runs out of stack at about 120,000. */
const MOST_VALUES = 50_000;
const utf8 = new TextDecoder("utf-8", { fatal: true });

export function checkInput(app: FastifyInstance): void {
  // Whatever type it claims, since `curl -d` says that it sends a form.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => {
    try {
      done(null, body.length === 0 ? undefined : JSON.parse(utf8.decode(body as Buffer)));
    } catch (error) {
      done(new FairlotError("INVALID_ARGUMENT", `the body is not JSON in UTF-8: ${messageOf(error)}`));
    }
  });
  app.setValidatorCompiler<ZodType>(({ schema, httpPart = "" }) => (input: unknown) => {
    if (hasMoreValues(input, MOST_VALUES)) {
      return { error: new FairlotError("LIMIT_EXCEEDED", `a request's body may have ${MOST_VALUES} values`) };
    }
    const result = schema.safeParse(input, { reportInput: true });
    if (result.success) return { value: result.data };
    const { path, problem } = describeIssue(result.error.issues);
    const where = [PARTS[httpPart] ?? "the body", ...(path.length > 0 ? [shorten(path.join("."))] : [])];
    return { error: new FairlotError("INVALID_ARGUMENT", `${where.join(": ")}: ${problem}`) };
  });
}

function hasMoreValues(input: unknown, most: number): boolean {
  const values = [input];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    for (const inner of Object.values(value)) if (values.push(inner) > most) return true;
  }
  return false;
}
