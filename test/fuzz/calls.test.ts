import assert from "node:assert/strict";
import { create, type DescMethod, type JsonObject, type Message, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { afterAll, beforeAll, describe } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, WITH_TOKENS } from "../authority/tokens-support.js";
import { adminOf } from "../releases/carry-on.js";
import { loadIntoPostgres, NAMESPACE, type Release, releases } from "../releases/release.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { fuzz } from "./harness.js";
import { around, mutated, oddText } from "./inputs.js";
import { METHODS, messagesOf, type Values } from "./messages.js";

const { dump, reads } = releases().at(-1) as Release;
const DIGEST_LENGTH = 16;
const LISTS = METHODS.filter(({ input }) => "pageToken" in input.field);
const ASKED: Record<string, JsonObject> = {
  Explain: { requiredCapabilities: ["job:a"] },
  PreviewChange: { fleet: { agents: ["worker", "solo", "planner"].map((name) => ({ name })) } },
};
const methodOf = (name: string): DescMethod => METHODS.find((method) => method.name === name) ?? assert.fail(name);

/** Every text that the stored data shows, by the name of its field, so that requests name things that exist. */
const STORED = new Map<string, string[]>();
JSON.stringify(reads, (key, value: unknown) => {
  const texts = [value].flat().filter((item) => typeof item === "string");
  if (texts.length > 0) STORED.set(key, [...new Set([...(STORED.get(key) ?? []), ...texts])]);
  return value;
});

const SECONDS = [0n, -1n, 2n ** 38n, 2n ** 63n - 1n, -(2n ** 63n)];
const ODD: Values = {
  text({ localName }) {
    const stored = STORED.get(localName) ?? STORED.get(/capabilit/i.test(localName) ? "requirements" : "name");
    const known = fc.constantFrom(...(stored ?? ["job:a"]));
    return fc.oneof({ arbitrary: known, weight: 6 }, mutated(known), oddText);
  },
  time: ({ name }) =>
    fc.record({
      // A call must not wait for long.
      seconds: fc.constantFrom(...SECONDS, ...(name.includes("wait") ? [] : [1n, 60n, 4_000_000_000n])),
      nanos: fc.constantFrom(0, 0, 1, -1, -(2 ** 31), ...(name.includes("wait") ? [] : [2 ** 31 - 1])),
    }),
};

describe.runIf(requiresPostgres())("on a server with every kind of row", () => {
  let server: TestServer;
  const tokens = new Map<string, string>();

  async function call({ parent, name }: DescMethod, body: JsonObject | Uint8Array): Promise<string> {
    const binary = body instanceof Uint8Array;
    const reply = await fetch(`${server.url}/${parent.typeName}/${name}`, {
      method: "POST",
      headers: { "content-type": `application/${binary ? "proto" : "json"}`, authorization: `Bearer ${ADMIN_TOKEN}` },
      body: binary ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    assert.ok(reply.status < 500 || reply.status === 501, text);
    return text;
  }

  async function page(list: DescMethod, pageToken: string): Promise<{ nextPageToken?: string; code?: string }> {
    const namespace = "namespace" in list.input.field ? { namespace: NAMESPACE } : undefined;
    return JSON.parse(await call(list, { ...namespace, ...ASKED[list.name], pageSize: 1, pageToken }));
  }

  beforeAll(async () => {
    const limits = { historyHours: 1_000_000 };
    server = await startTestServer({ ...WITH_TOKENS, ...(await loadIntoPostgres(dump)), limits });
    const admin = adminOf(server);
    await admin.admin.putNamespace({ namespace: "second" });
    await admin.admin.applyFleet({
      executors: [{ name: "second" }],
      bindings: ["first", "second"].map((name) => ({
        name,
        issuer: "https://issuer.example",
        claims: { sub: name },
        role: Role.VIEWER,
        principal: `user:${name}`,
      })),
      quotas: ["first", "second"].map((name) => ({ name, limit: 1_000 })),
      preferences: ["first", "second"].map((name) => ({ name, tiers: [{ targets: [{}] }] })),
    });
    const capabilityDetails = ["job:a", "job:b"].map((capability) => ({ capability, description: "Works" }));
    await admin.put("second", ["job:*", "job:a", "job:b"], { acceptsTasks: true, capabilityDetails });
    await admin.tasks.dispatch({ requiredCapabilities: ["skill:none"], waitForAgent: true });
    for (const list of LISTS) tokens.set(list.name, (await page(list, "")).nextPageToken ?? "");
    assert.deepEqual(
      [...tokens].filter(([, token]) => token === ""),
      [],
    );
  });
  afterAll(() => server.close());

  const KEYS = ["", "0", "-1", "1e9", "999999999", "00000000000f", "2026-01-01T00:00:00.000Z", '["a",1]', "a:b"];
  fuzz({
    name: "a page token of the right query, with any key in it",
    runs: 200,
    inputs: fc.tuple(
      fc.constantFrom(...LISTS.map(({ name }) => name)),
      fc.noBias(fc.nat()),
      around(...KEYS),
      fc.boolean(),
    ),
    async check([name, at, key, keepsRest]) {
      const token = tokens.get(name) ?? "";
      const cursor = Buffer.from(token.slice(DIGEST_LENGTH), "base64url").toString();
      const start = cursor.indexOf(":") + 1;
      const cut = start + (at % 2 === 0 ? 0 : at % (cursor.length - start + 1));
      const odd = cursor.slice(0, cut) + key + (keepsRest ? cursor.slice(cut) : "");
      const { code } = await page(
        methodOf(name),
        token.slice(0, DIGEST_LENGTH) + Buffer.from(odd).toString("base64url"),
      );
      assert.ok(code === undefined || code === "invalid_argument", code);
    },
  });

  const unary = METHODS.filter(({ methodKind, name }) => methodKind === "unary" && name !== "DeleteNamespace");
  fuzz({
    name: "any call, with odd names, ids, etags, numbers and times",
    runs: 300,
    inputs: fc.oneof(...unary.map(({ name, input }) => fc.tuple(fc.constant(name), messagesOf(input, ODD)))),
    async check([name, fields]) {
      const method = methodOf(name);
      const request: Message = create(method.input, { ...fields, namespace: NAMESPACE });
      await call(method, toBinary(method.input, request));
    },
  });
});
