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

const END_OF_STREAM: JsonSchema = {
  type: "object",
  description: "What the last frame of a stream holds. With no `error`, the stream has ended well.",
  properties: {
    error: reference("connect.Error"),
    metadata: { type: "object", additionalProperties: { type: "array", items: { type: "string" } } },
  },
};

const FRAMING =
  "This is a stream, in the Connect protocol's framing. A frame is one byte of flags, a length in four bytes " +
  "(big-endian), and that many bytes of JSON. The schemas describe the JSON in one frame. Send exactly one frame, with " +
  "flags 0. The reply has a frame with flags 0 for each message, and a last one with flags 2 that holds a " +
  "`connect.EndOfStream`. A reply that stops without that frame was cut off.";

function json(name: string): object {
  return { "application/json": { schema: reference(name) } };
}

function framed(schema: JsonSchema): object {
  return { "application/connect+json": { schema } };
}

function operation({ parent, name, input, output, methodKind }: DescMethod): object {
  const comment = COMMENTS[`${parent.typeName}.${name}`];
  const heading = { operationId: `${parent.name}_${name}`, summary: name, tags: [parent.name] };
  if (methodKind === "unary")
    return {
      ...heading,
      description: comment,
      requestBody: { required: true, content: json(input.typeName) },
      responses: {
        200: { description: "The call succeeded.", content: json(output.typeName) },
        default: { description: "The call failed.", content: json("connect.Error") },
      },
    };
  return {
    ...heading,
    description: `${comment}\n\n${FRAMING}`,
    requestBody: { required: true, description: "One frame.", content: framed(reference(input.typeName)) },
    responses: {
      200: {
        description: "The frames. A call that fails has this status too, and its error in the last frame.",
        content: framed({ anyOf: [reference(output.typeName), reference("connect.EndOfStream")] }),
      },
      default: { description: "The request was refused before it was read.", content: json("connect.Error") },
    },
  };
}

function openApiDocument(methods: readonly DescMethod[], needsToken: boolean): object {
  // The server refuses unknown fields, whereas a reply may gain some in a later version.
  const sent = typesWithin(methods.map((method) => method.input));
  const all = typesWithin(methods.flatMap((method) => [method.input, method.output]));
  const schemas = Object.fromEntries([...all].map((type) => [type.typeName, schemaOf(type, sent.has(type))]));
  return {
    openapi: "3.1.0",
    info: {
      title: "caproute",
      version: "v1",
      description: "Every RPC, as Connect JSON. Those that stream take and give `application/connect+json`, in frames.",
    },
    // Relative, so that it holds behind a proxy and repeats no Host header.
    servers: [{ url: "." }],
    security: needsToken ? [{ bearer: [] }] : [{}, { bearer: [] }],
    tags: Array.from(new Set(methods.map(({ parent }) => parent)), ({ name, typeName }) => ({
      name,
      description: COMMENTS[typeName],
    })),
    paths: Object.fromEntries(
      methods.map((method) => [`/${method.parent.typeName}/${method.name}`, { post: operation(method) }]),
    ),
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      schemas: { ...schemas, "connect.Error": ERROR, "connect.EndOfStream": END_OF_STREAM },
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
