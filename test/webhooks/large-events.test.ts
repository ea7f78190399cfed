import { expect, onTestFinished, test } from "vitest";
import { SCHEMES } from "../../src/control/triggers/connections/schemes.js";
import { mapInputs } from "../../src/control/triggers/subscriptions/input.js";
import { passes } from "../../src/control/triggers/subscriptions/matching.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { atOnce, type Sliced } from "../../src/core/slices.js";
import { startTestServer } from "../support/server.js";
import { freshSource, githubHeaders, parsed, SECRET } from "../support/webhooks.js";

function counted<Result>(work: Sliced<Result>): { pauses: number; result: Result } {
  for (let pauses = 0; ; pauses++) {
    const step = work.next();
    if (step.done) return { pauses, result: step.value };
  }
}

const PUSH = { commits: Array.from({ length: 10_000 }, (_, id) => ({ id, message: `é + 100% ${"x".repeat(80)}` })) };

test.for(["JSON", "a form"])("an event in %s is read with a pause at least every 16 KiB", (format) => {
  const json = JSON.stringify(PUSH);
  const body = format === "JSON" ? json : new URLSearchParams({ payload: json, other: "1" }).toString();
  const headers = githubHeaders(body);
  const post = { body: Buffer.from(body), header: (name: string) => headers[name] ?? "" };
  const { pauses, result } = counted(SCHEMES.GITHUB.read(post, SECRET));
  expect(result.payload).toEqual(PUSH);
  expect(pauses).toBeGreaterThan(json.length / 16_384);
});

test("an event with too many keys in one object is refused", () => {
  const keys = Array.from({ length: 100_001 }, (_, at) => `"k${at}":0`);
  expect(() => parsed(`{${keys}}`)).toThrow("more than 100000 keys in one object");
});

test("a filter pauses within a long text, and still reads all of it", () => {
  const { pauses, result } = counted(passes({ "/a": "É*É END" }, { a: `${"e\u0301".repeat(500_000)} end` }));
  expect([result, pauses >= 30]).toEqual([true, true]);
});

test("one event's inputs take 64 payloads at most, with a pause for each, and small ones leave room to large", () => {
  const limits = { ...DEFAULT_LIMITS, payloadBytes: 8_192 };
  const payload = { id: 1, text: "x".repeat(8_000) };
  const whole = Array.from({ length: 200 }, (_, at) => ({ [`k${at}`]: { pointer: "" } }));
  const { pauses, result } = counted(mapInputs(whole, payload, limits));
  expect(result.join("").length).toBeLessThan(64 * limits.payloadBytes + JSON.stringify(whole).length);
  expect(result.filter((input) => input.includes("caproute_cut"))).toHaveLength(200);
  expect(pauses).toBeGreaterThan(200);

  const [large] = atOnce(mapInputs([{}, ...Array(999).fill({ id: { pointer: "/id" } })], payload, limits));
  expect(JSON.parse(large ?? "")).toEqual({ event: payload });
});

test("a namespace's subscriptions, which an event reads together, take about 32 payloads at most", async () => {
  const server = await startTestServer({ limits: { payloadBytes: 500 } });
  onTestFinished(server.close);
  const { subscribe } = await freshSource(server);
  const filter = Object.fromEntries(Array.from({ length: 32 }, (_, at) => [`/${at}`, "x".repeat(255)]));
  await subscribe({ filter });
  await subscribe({ filter });
  await expect(subscribe({ filter })).rejects.toThrow("at their limit of 16000 bytes");
});
