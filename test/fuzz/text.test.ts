import assert from "node:assert/strict";
import { toJson } from "@bufbuild/protobuf";
import { DurationSchema, TimestampSchema, timestampMs } from "@bufbuild/protobuf/wkt";
import { InvalidArgumentError } from "commander";
import fc from "fast-check";
import pg from "pg";
import { isStorable } from "../../src/api/storable.js";
import { traceparentOf } from "../../src/api/traceparent.js";
import { parseDuration } from "../../src/cli/shared/arguments.js";
import { parseComingTime, readTime } from "../../src/cli/shared/time.js";
import { entriesOf, lineOf } from "../../src/console/data/entries.js";
import { parseInput } from "../../src/console/data/task-input.js";
import { SCHEMES } from "../../src/control/triggers/connections/schemes.js";
import { checkPointer, pointerOf, stepsOf, valueAt } from "../../src/control/triggers/events/pointer.js";
import { termsOf } from "../../src/control/triggers/events/terms.js";
import { flawInDenial } from "../../src/core/capability/clean.js";
import { compile } from "../../src/core/capability/match.js";
import { normalisePattern } from "../../src/core/capability/normalise.js";
import { patternWarnings } from "../../src/core/capability/warnings.js";
import { unwrap } from "../../src/core/routing/wrapping.js";
import { atOnce } from "../../src/core/slices.js";
import { slugOf } from "../../src/core/slug.js";
import { durationText, optionalDuration, readDuration } from "../../src/sdk/duration.js";
import { parseDatabaseUrl } from "../../src/store/postgres/url.js";
import { githubHeaders, SECRET, standardHeaders } from "../support/webhooks.js";
import { fuzz, isRejection } from "./harness.js";
import { around, json, mutated, oddText, piece } from "./inputs.js";

const isUsageError = (error: Error): boolean => error instanceof InvalidArgumentError;

fuzz({
  name: "any text as a pattern, whose one spelling is stable",
  runs: 1_000,
  inputs: around("Action:Auto-Tag", "tool:ΟΔΟΣ/*", '["job:e\u0301", "b"]'),
  check(text) {
    const pattern = normalisePattern(text, "pattern");
    assert.doesNotThrow(() => assert.equal(normalisePattern(pattern, "pattern"), pattern));
    if (!/\p{M}{28}/u.test(text)) assert.equal(normalisePattern(text.normalize("NFD"), "pattern"), pattern);
    assert.ok(compile(pattern)(pattern));
    assert.match(slugOf(pattern) ?? "none", /^[a-z0-9]+(-[a-z0-9]+)*$/);
    for (const read of [flawInDenial, unwrap, termsOf]) read(pattern);
    patternWarnings([pattern]);
    if (isStorable(pattern)) assert.deepEqual(entriesOf(lineOf([pattern, pattern])), [pattern, pattern]);
  },
  refusal: isRejection,
});

const literal = fc.string({ unit: piece.filter((text) => !text.includes("*")), maxLength: 2 });
fuzz({
  name: "a pattern matches as its regular expression does",
  runs: 500,
  inputs: fc.array(fc.tuple(literal, literal, fc.boolean()), { minLength: 1, maxLength: 4 }),
  check(parts) {
    const pieces = parts.map(([text]) => text);
    const subject = parts.map(([text, gap, kept]) => (kept ? text : "") + gap).join("");
    const expression = new RegExp(`^${pieces.map((text) => text.replace(/[^\w\s]/g, "\\$&")).join(".*")}$`, "s");
    assert.equal(compile(pieces.join("*"))(subject), expression.test(subject));
  },
});

fuzz({
  name: "any text as a JSON Pointer",
  runs: 300,
  inputs: fc.tuple(around("/a/0/b", "/a~1b/~0", "/length", ""), json),
  check([text, value]) {
    assert.equal(pointerOf(stepsOf(checkPointer(text, "pointer"))), text);
    assert.notEqual(typeof valueAt(value, text), "function");
  },
  refusal: isRejection,
});

fuzz({
  name: "a JSON Pointer finds the value under any keys",
  runs: 200,
  inputs: fc.array(fc.oneof(oddText, fc.constant(0))),
  check(steps) {
    const nested = steps.reduceRight((inner, step) => (step === 0 ? [inner] : { [step]: inner }), "found");
    assert.equal(valueAt(nested, pointerOf(steps.map(String))), "found");
  },
});

fuzz({
  name: "any text as a duration, which can then be sent and printed",
  runs: 500,
  inputs: around("30s", "1h30m", "1.5d 250ms", "3650000d"),
  check(text) {
    const ms = parseDuration(text);
    assert.equal(readDuration(durationText(ms)), ms);
    toJson(DurationSchema, optionalDuration(ms) ?? assert.fail());
  },
  refusal: isUsageError,
});

const digit = fc.constantFrom(..."0123456789");
fuzz({
  name: "any text as a time, which can then be sent",
  runs: 500,
  inputs: fc.oneof(
    around("2026-03-01T09:00Z", "10m"),
    mutated(fc.constantFrom("0000-02-28T00:00:00.5+01:00", "9999-12-31T23:59-01:00"), digit),
  ),
  check(text) {
    toJson(TimestampSchema, parseComingTime(text));
    const time = readTime(text);
    if (time) assert.equal(timestampMs(time), Date.parse(text));
  },
  refusal: isUsageError,
});

const TRACE = "0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331";
fuzz({
  name: "any text as a traceparent",
  runs: 300,
  inputs: around(`00-${TRACE}-01`, `cc-${TRACE}-09-later`),
  check(header) {
    const read = traceparentOf(header);
    if (read !== undefined) assert.match(read, /^00-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/);
    assert.equal(traceparentOf(read), read);
  },
});

const BODY = '{"type":"order.paid","action":"opened"}';
fuzz({
  name: "any text in a webhook's headers, none of which passes another body",
  runs: 400,
  inputs: fc.tuple(
    fc.constantFrom("GITHUB", "STANDARD_WEBHOOKS"),
    fc.nat(2),
    mutated(fc.constant("<as signed>")),
    fc.boolean(),
  ),
  check([provider, at, edited, forged]) {
    const headers = provider === "GITHUB" ? githubHeaders(BODY) : standardHeaders("id", BODY);
    const [name = "", value = ""] = Object.entries(headers)[at] ?? [];
    // A header reaches the server as Latin-1.
    headers[name] = Buffer.from(
      edited.replace(/<as s|igned>/g, (half) => (half === "<as s" ? value.slice(0, 9) : value.slice(9))),
    ).toString("latin1");
    const body = Buffer.from(forged ? `${BODY} ` : BODY);
    atOnce(SCHEMES[provider].read({ body, header: (wanted) => headers[wanted] ?? "" }, SECRET));
    assert.ok(!forged);
  },
  refusal: isRejection,
});

fuzz({
  name: "any text as a webhook's secret, which can then be used",
  runs: 200,
  inputs: around(SECRET),
  check(secret) {
    const scheme = SCHEMES.STANDARD_WEBHOOKS;
    scheme.checkSecret?.(secret, "secret");
    assert.throws(() => atOnce(scheme.read({ body: Buffer.from(BODY), header: () => "1" }, secret)), isRejection);
  },
  refusal: isRejection,
});

fuzz({
  name: "any text as a database URL, which pg can then read",
  runs: 500,
  inputs: around(
    "postgres://me:p%40ss@localhost:5432/app?dbname=b",
    "postgresql://me@/app?host=/tmp&port=1",
    "postgres://[::1]",
  ),
  check(text) {
    // A client that is only made opens no connection.
    const client = new pg.Client({ connectionString: parseDatabaseUrl(text).url.href });
    assert.equal(typeof client.host, "string");
  },
  refusal: ({ message }) => message.startsWith("the database URL "),
});

fuzz({
  name: "any text as the console's input",
  runs: 200,
  inputs: mutated(json.map((a) => JSON.stringify({ a }))),
  check(text) {
    const { input, error = "" } = parseInput(text);
    if (input) assert.deepEqual(input, JSON.parse(text.trim() || "{}"));
    else assert.match(error, /^(?!.*call stack)./);
  },
});
