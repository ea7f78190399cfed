import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SERVICES } from "../../src/sdk/contract.js";
import { startTestServer, type TestServer } from "../support/server.js";

const TOKEN = "an-admin-token-for-the-openapi-test-0123456789";

const FRAMED = "application/connect+json";

interface Schema {
  anyOf?: Schema[];
  $ref?: string;
  type?: string | string[];
  format?: string;
  enum?: string[];
  examples?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  dependentSchemas?: Record<string, Schema>;
}
type Body = { content: Record<string, { schema: Schema }> };
type Operation = { requestBody: Body; responses: { 200: Body; default: Body } };
type Description = {
  security: object[];
  paths: Record<string, { post: Operation }>;
  components: { schemas: Record<string, Schema> };
};

let server: TestServer;
let description: Description;
const ajv = new Ajv2020({ strict: false, validateFormats: false });

beforeAll(async () => {
  server = await startTestServer({ auth: "token", adminToken: TOKEN, starter: true });
  description = (await (await fetch(`${server.url}/openapi.json`)).json()) as Description;
  ajv.addSchema(description, "api");
});
afterAll(() => server.close());

function fits(body: Body, value: unknown): boolean {
  return ajv.validate(`api${body.content["application/json"].schema.$ref}`, value);
}

/** A value with every property set, but for the later members of a oneof. */
function sample(schema: Schema): unknown {
  if (schema.anyOf) return sample(schema.anyOf[0] ?? {});
  if (schema.$ref) return sample(description.components.schemas[schema.$ref.replace(/.*\//, "")] ?? {});
  const given = schema.enum?.at(-1) ?? schema.examples?.[0];
  if (given !== undefined) return given;
  if (schema.format === "date-time") return "2030-01-31T09:00:00Z";
  if (schema.items) return [sample(schema.items)];
  if (schema.type === "boolean") return true;
  if (schema.type === "integer" || schema.type === "number") return 1;
  if (schema.type !== "object") return "1";
  const value: Record<string, unknown> = {};
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    const rivals = Object.keys(schema.dependentSchemas?.[name]?.properties ?? {});
    if (!rivals.some((rival) => rival in value)) value[name] = sample(property);
  }
  return value;
}

/** Also holds the reply to the schema for its status. */
async function call(path: string, request: unknown, token = TOKEN): Promise<{ valid: boolean; reply: unknown }> {
  const operation = description.paths[path]?.post;
  if (!operation) throw new Error(`${path} is not described`);
  const response = await fetch(server.url + path, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
    body: JSON.stringify(request),
  });
  const reply: unknown = await response.json();
  expect(fits(operation.responses[response.ok ? 200 : "default"], reply), `${path}: ${ajv.errorsText()}`).toBe(true);
  return { valid: fits(operation.requestBody, request), reply };
}

test("/openapi.json is valid OpenAPI 3.1, and needs no token where calls do", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(description))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(description.security).toEqual([{ bearer: [] }]);
  const { reply } = await call("/caproute.v1.AdminService/GetNamespace", {}, "wrong");
  expect(reply).toMatchObject({ code: "unauthenticated", details: [{ debug: { reason: "TOKEN_INVALID" } }] });
});

test("the server decodes a full request built from each operation's schema", async () => {
  const operations = Object.entries(description.paths).filter(([, { post }]) => !post.requestBody.content[FRAMED]);
  expect(operations.length).toBeGreaterThan(40);
  for (const [path, { post }] of operations) {
    const request = sample(post.requestBody.content["application/json"].schema) as object;
    // An unknown namespace is refused after decoding, so no call waits.
    if ("namespace" in request) request.namespace = path.replace(/.*\//, "");
    const { valid, reply } = await call(path, request);
    expect(valid, path).toBe(true);
    expect(JSON.stringify(reply), path).not.toMatch(/MALFORMED_REQUEST|"internal"|"unimplemented"/);
  }
});

/** Calls a stream as its description says, and gives the first frame of the reply, held to its schema. */
async function firstFrame(path: string, request: unknown): Promise<{ flags: number; value: unknown }> {
  const json = Buffer.from(JSON.stringify(request));
  const body = Buffer.concat([Buffer.alloc(5), json]);
  body.writeUInt32BE(json.length, 1);
  const headers = { "content-type": FRAMED, authorization: `Bearer ${TOKEN}` };
  const response = await fetch(server.url + path, { method: "POST", headers, body });
  expect([response.status, response.headers.get("content-type")]).toEqual([200, FRAMED]);
  let bytes = Buffer.alloc(0);
  for await (const chunk of response.body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= 5 && bytes.length >= 5 + bytes.readUInt32BE(1)) break;
  }
  const [flags, value] = [bytes[0], JSON.parse(bytes.toString("utf8", 5, 5 + bytes.readUInt32BE(1)))];
  const [message, end] = description.paths[path].post.responses[200].content[FRAMED].schema.anyOf;
  expect(ajv.validate(`api${(flags === 2 ? end : message).$ref}`, value), ajv.errorsText()).toBe(true);
  return { flags, value };
}

test("every stream is described, and can be called from its description", async () => {
  const streams = Object.values(SERVICES).flatMap(({ methods }) => methods.filter((it) => it.methodKind !== "unary"));
  expect(streams.length).toBeGreaterThan(4);
  for (const { parent, name } of streams) {
    const path = `/${parent.typeName}/${name}`;
    const { post } = description.paths[path];
    expect(post).toMatchObject({ description: expect.stringContaining("one byte of flags") });
    const { flags, value } = await firstFrame(path, sample(post.requestBody.content[FRAMED].schema));
    expect([flags, value], path).toMatchObject([2, { error: { code: expect.any(String) } }]);
    expect(JSON.stringify(value), path).not.toMatch(/MALFORMED_REQUEST|"internal"|"unimplemented"/);
  }
  const cursor = expect.any(String);
  expect(await firstFrame("/caproute.v1.AuditService/Watch", {})).toEqual({ flags: 0, value: { cursor } });
  expect(await firstFrame("/caproute.v1.AdminService/ExportFleet", {})).toMatchObject({ flags: 0 });
});

test("replies fit their schemas", async () => {
  for (const path of Object.keys(description.paths).filter((name) => name.includes("/List"))) await call(path, {});
  expect(await call("/caproute.v1.AdminService/PutNamespace", { namespace: "team", allowAll: true })).toMatchObject({
    valid: true,
    reply: { namespace: { name: "team", allowAll: true } },
  });
});

test.each([{ allowAl: true }, { allowAll: "yes" }, { agents: [{ nmae: "a" }] }])(
  "the schema and the server both refuse %j",
  async (request) => {
    expect(await call("/caproute.v1.AdminService/ApplyFleet", request)).toMatchObject({
      valid: false,
      reply: { details: [{ debug: { reason: "MALFORMED_REQUEST" } }] },
    });
  },
);

test("operations, fields and enum values carry the contract's comments", () => {
  expect(description).toMatchObject({
    paths: { "/caproute.v1.RoutingService/Renew": { post: { description: expect.stringMatching(/^Extends a live/) } } },
    components: {
      schemas: {
        "caproute.v1.LeaseRequest": {
          properties: { ttl: { description: expect.stringContaining("Unset means 60s") } },
        },
        "caproute.v1.Outcome": { description: expect.stringContaining("`OUTCOME_BUSY`: None is free") },
      },
    },
  });
});
