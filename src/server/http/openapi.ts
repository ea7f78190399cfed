import type { DescMethod } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { COMMENTS } from "../../gen/comments.js";
import type { Site } from "../shared/site.js";
import { type JsonSchema, reference, schemaOf, typesWithin } from "./message-schema.js";
import { codeName } from "./problem.js";
import type { Route } from "./route.js";

const ERROR: JsonSchema = {
  type: "object",
  required: ["code"],
  properties: {
    code: {
      type: "string",
      enum: Object.values(Code).flatMap((code) => (typeof code === "number" ? [codeName(code)] : [])),
    },
    message: { type: "string" },
    details: {
      type: "array",
      items: {
        type: "object",
        required: ["type", "value"],
        properties: {
          type: { type: "string", examples: ["google.rpc.ErrorInfo"] },
          value: { type: "string", description: "The detail as binary protobuf, in base64 without padding." },
          debug: { type: "object", description: "The detail as JSON: an ErrorInfo's reason, domain and metadata." },
        },
      },
    },
  },
};

function json(name: string): object {
  return { "application/json": { schema: reference(name) } };
}

function operation({ parent, name, input, output }: DescMethod): object {
  return {
    operationId: `${parent.name}_${name}`,
    summary: name,
    description: COMMENTS[`${parent.typeName}.${name}`],
    tags: [parent.name],
    requestBody: { required: true, content: json(input.typeName) },
    responses: {
      200: { description: "The call succeeded.", content: json(output.typeName) },
      default: { description: "The call failed.", content: json("connect.Error") },
    },
  };
}

function openApiDocument(methods: readonly DescMethod[], needsToken: boolean): object {
  const unary = methods.filter((method) => method.methodKind === "unary");
  // The server refuses unknown fields, whereas a reply may gain some in a later version.
  const sent = typesWithin(unary.map((method) => method.input));
  const all = typesWithin(unary.flatMap((method) => [method.input, method.output]));
  const schemas = Object.fromEntries([...all].map((type) => [type.typeName, schemaOf(type, sent.has(type))]));
  return {
    openapi: "3.1.0",
    info: {
      title: "caproute",
      version: "v1",
      description: "The unary RPCs, as Connect JSON. Streams need a Connect or gRPC client.",
    },
    // Relative, so that it holds behind a proxy and repeats no Host header.
    servers: [{ url: "." }],
    security: needsToken ? [{ bearer: [] }] : [{}, { bearer: [] }],
    tags: Array.from(new Set(unary.map(({ parent }) => parent)), ({ name, typeName }) => ({
      name,
      description: COMMENTS[typeName],
    })),
    paths: Object.fromEntries(
      unary.map((method) => [`/${method.parent.typeName}/${method.name}`, { post: operation(method) }]),
    ),
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      schemas: { ...schemas, "connect.Error": ERROR },
    },
  };
}

/** Needs no token, because it tells only the contract. */
export function openApiRoute(site: Site, needsToken: boolean): Route {
  const methods = site.endpoints.map((endpoint) => endpoint.method);
  let body: Buffer | undefined;
  return {
    path: "/openapi.json",
    methods: ["GET", "HEAD"],
    handle(_, response) {
      body ??= Buffer.from(JSON.stringify(openApiDocument(methods, needsToken)));
      response.writeHead(200, { "content-type": "application/json", "cache-control": "no-cache" }).end(body);
    },
  };
}
