import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkStorableJson } from "../../src/api/storable.js";
import { fit } from "../../src/control/triggers/subscriptions/fitting.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { atOnce } from "../../src/core/slices.js";
import { payloadText } from "../../src/scheduling/tasks/payload.js";
import { sample } from "../support/sample.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { EXAMPLES, freshSource, parsed, post } from "../support/webhooks.js";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const from = (value: string) => ({ source: { case: "pointer", value } }) as const;
const PUSH = EXAMPLES.find(({ name }) => name === "push")?.examples.find(({ commits }) => commits.length > 0);
const REPLACED = "U+FFFD stands for each NUL or lone surrogate";

async function inputOf(body, fields = {}, event = "issues") {
  const source = await freshSource(server);
  await source.subscribe({ eventType: `github.${event}`, ...fields });
  expect(await post(server.url + source.path, body, { "x-github-event": event })).toMatchObject({ status: 200 });
  const [{ taskId }] = (await source.triggers.listDeliveries({})).deliveries;
  return (await source.tasks.getTask({ taskId })).task?.input;
}

function pushOf(commits: number, files: number) {
  const modified = (commit) => Array.from({ length: files }, (_, at) => `src/part-${commit}/file-${at}.ts`);
  return {
    ...PUSH,
    commits: Array.from({ length: commits }, (_, at) => ({ ...PUSH.commits[0], modified: modified(at) })),
  };
}

test.each([
  [String.raw`"a\u0000b\ud800😀"`, "a\ufffdb\ufffd😀", REPLACED],
  [String.raw`{"a\u0000":1}`, { "a\ufffd": 1 }, `${REPLACED} in its keys`],
  [String.raw`{"\udc00":1,"\ufffd":2}`, { "\ufffd": 2 }, "left out a key with a NUL or a lone surrogate"],
  ['{"__proto__":{"a":1},"b":2}', { b: 2 }, "left out the key __proto__"],
  [`{"${"k".repeat(300_000)}":1,"b":2}`, { b: 2 }, "left out a key that is too long"],
])("what cannot be stored is replaced or left out, and the input says so (%#)", async (odd, kept, note) => {
  const body = `{"action":"opened","odd":${odd}}`;
  expect(await inputOf(body)).toEqual({ event: { action: "opened", odd: kept }, caproute_cut: { "/event/odd": note } });
  const mapped = await inputOf(body, { inputMapping: { x: from("/odd") } });
  expect(mapped).toEqual({ x: kept, caproute_cut: { "/x": note } });
});

test.each([
  [`"${"é".repeat(140_000)}"`, /^kept the first 1[23]\d{4} of 140000 characters$/],
  ["1".repeat(24_000_000), /^kept the first 2\d{5} of 24000000 characters$/],
  [`[${"0,".repeat(500_000)}0]`, /^kept the first 1\d{5} of 500001 items$/],
  [`{${Array.from({ length: 50_000 }, (_, at) => `"k${at}":0`)}}`, /^kept the first 2\d{4} of 50000 keys$/],
])("a value that is too large loses its end, and its neighbours nothing (%#)", async (odd, note) => {
  const { event, caproute_cut } = await inputOf(`{"odd":${odd},"action":"opened"}`);
  expect(event.action).toBe("opened");
  expect(caproute_cut).toEqual({ "/event/odd": expect.stringMatching(note) });
});

test("what lies too deep becomes null", async () => {
  const { caproute_cut } = await inputOf(`{"odd":${"[".repeat(50_000)}${"]".repeat(50_000)}}`);
  expect(caproute_cut).toEqual({ [`/event/odd${"/0".repeat(30)}`]: "null stands for what lay over 32 deep" });
});

test("a push of many commits keeps the first ones whole, and all else", async () => {
  const push = pushOf(2_048, 3);
  const { event, caproute_cut } = await inputOf(push, {}, "push");
  const { length } = event.commits;
  expect(length).toBeGreaterThan(300);
  expect(event).toEqual({ ...push, commits: push.commits.slice(0, length) });
  expect(caproute_cut).toEqual({ "/event/commits": `kept the first ${length} of 2048 items` });
});

test("a push of many files keeps every commit and fixed value, and a filter reads all of it", async () => {
  const text = "x".repeat(100_000);
  const fixed = { source: { case: "literal", value: { kind: { case: "stringValue", value: text } } } };
  const filter = { "/commits/modified": "*/part-39/file-999.*" };
  const input = await inputOf(pushOf(40, 1_000), { filter, inputMapping: { all: from("/commits"), fixed } }, "push");
  expect([input.all.length, input.fixed]).toEqual([40, text]);
  expect(input.caproute_cut).toMatchObject({
    "/all/0/modified": `kept the first ${input.all[0].modified.length} of 1000 items`,
    more: "8 more changes are not listed",
  });
});

test("a dry run shows the cut, and no mapping can take its key", async () => {
  const { triggers, subscribe } = await freshSource(server);
  const payload = pushOf(500, 1);
  expect(await triggers.dryRunSubscription({ subscription: { eventType: "github.push" }, payload })).toMatchObject({
    input: await inputOf(payload, {}, "push"),
    warnings: [expect.stringContaining("caproute_cut")],
  });
  await expect(subscribe({ inputMapping: { caproute_cut: from("/a") } })).rejects.toThrow("choose another");
});

test("any JSON becomes an input that a task can have, and is changed only if it says so", () => {
  const limits = { ...DEFAULT_LIMITS, payloadBytes: 400, jsonDepth: 4 };
  const unit = fc.constantFrom("a", "é", "😀", '"', "\0", "\ud800", "__proto__", "long".repeat(30));
  fc.assert(
    fc.property(fc.json({ stringUnit: unit }), (text) => {
      const source = parsed(`{"event":${text}}`);
      const { json, cut } = atOnce(fit(source, limits));
      checkStorableJson(json);
      payloadText(json, "input", limits);
      expect(JSON.stringify(json) === JSON.stringify(source)).toBe(!cut);
      expect("caproute_cut" in json).toBe(cut);
    }),
    { numRuns: sample(2_000) },
  );
});
