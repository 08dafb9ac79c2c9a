// The description that /openapi.json gives, which is made from the routes' schemas.
import swagger from "@fastify/swagger";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import { errorBody } from "./api.js";
import { type App, version } from "./context.js";

/** Before any route is added. Those without an `operationId`, such as the dashboard's, are left out. */
export async function describeRoutes(app: App): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Fairlot", version, description: "Any server of a cluster answers any request." },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
    transform: (route) => {
      const { schema = {}, url } = route as Partial<typeof route> & { url: string };
      if (schema.operationId === undefined) return { url, schema: { hide: true } };
      const response = { ...(schema.response as object), default: errorBody.describe("A refusal or a failure.") };
      return jsonSchemaTransform({ ...route, schema: { ...schema, response } });
    },
    transformObject: jsonSchemaTransformObject,
  });
}
