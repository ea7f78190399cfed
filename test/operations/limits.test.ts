import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Code } from "@connectrpc/connect";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { DEFAULT_LIMITS as LIMITS } from "../../src/core/limits.js";
import { connect, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import { ROOT, runCli, type ServerProcess, startServerProcess } from "../support/process.js";
import { scrape } from "./scrape.js";

const WAITERS = 30;
const IN_FLIGHT = 20;
let server: ServerProcess;

const range = (length: number): number[] => [...Array(length).keys()];
const reasonOf = async (call: Promise<unknown>): Promise<string> => (await failureOf(call)).reason;

function post(body: string | Buffer, headers: Record<string, string> = {}): Promise<Response> {
  const init = { method: "POST", body, headers: { "content-type": "application/json", ...headers } };
  return fetch(`${server.url}/caproute.v1.RoutingService/BatchLease`, init);
}

beforeAll(async () => {
  server = await startServerProcess({
    nodeArgs: ["--max-old-space-size=192"],
    args: ["--waiters-per-namespace", String(WAITERS), "--requests-in-flight", String(IN_FLIGHT)],
  });
});
afterAll(() => server.kill());
afterEach(async () => {
  await expect.poll(() => scrape(server)).toMatchObject({ ready: 1, requests_in_flight: 0, bytes_in_flight: 0 });
});

describe.for(["grpc", "connect", "json"] as const)("under a memory cap, over %s", (protocol) => {
  async function open(): Promise<Fleet> {
    const fleet = fleetOf(await freshNamespace(server, { protocol }));
    await fleet.put("a", ["job:*"]);
    return fleet;
  }

  test("each size is refused just past its limit, and the server carries on", async () => {
    const fleet = await open();
    const patterns = range(LIMITS.patternsPerAgent + 1).map((n) => `tool:t${n}`);
    const batch = (length: number) => fleet.routing.batchLease({ requests: range(length).map(() => ({})) });
    expect(await reasonOf(fleet.lease("job:a", { agent: "a".repeat(LIMITS.messageBytes) }))).toBe("MESSAGE_TOO_LARGE");
    expect(await reasonOf(batch(LIMITS.objectsPerMessage + 1))).toBe("MESSAGE_TOO_LARGE");
    expect(await reasonOf(batch(LIMITS.batchSize + 1))).toBe("INVALID_FIELD");
    expect(await reasonOf(fleet.put("b", patterns))).toBe("INVALID_FIELD");
    expect(await reasonOf(fleet.put("b", ["x:y"], { capacity: LIMITS.slotsPerAgent + 1 }))).toBe("INVALID_FIELD");
    expect(await reasonOf(fleet.put("b", ["x:y"], { description: "\0" }))).toBe("INVALID_FIELD");
    const apply = (length: number, capabilities: string[]) =>
      failureOf(fleet.admin.applyFleet({ agents: range(length).map((n) => ({ name: `a${n}`, capabilities })) }));
    expect((await apply(LIMITS.entriesPerFleetFile + 1, [])).message).toMatch(
      /25001 entries.*--entries-per-fleet-file/,
    );
    expect((await apply(126, patterns.slice(1))).message).toMatch(/252000 patterns, and one commit takes 250000/);
    await fleet.put("b", patterns.slice(1), { capacity: LIMITS.slotsPerAgent });
    expect((await batch(LIMITS.batchSize)).results).toHaveLength(LIMITS.batchSize);
  });

  test("a flood of the largest messages is shed", async () => {
    const fleet = await open();
    const leaseId = "a".repeat(LIMITS.messageBytes - 100);
    // A connection each, since Node 24 sends the uploads of one HTTP/2 connection one after another.
    const caller = () => connect(server, { protocol, namespace: fleet.namespace }).routing;
    const flood = () => Promise.all(range(IN_FLIGHT).map(() => failureOf(caller().release({ leaseId }))));
    const failures = await flood();
    // A starved client can send its uploads one after another, which is no flood.
    for (let again = 0; again < 4 && !failures.some(({ reason }) => reason === "OVERLOADED"); again++)
      failures.push(...(await flood()));
    expect(new Set(failures.map(({ code }) => code))).toEqual(new Set([Code.InvalidArgument, Code.ResourceExhausted]));
    expect(failures.find(({ reason }) => reason === "OVERLOADED")?.message).toContain("--bytes-in-flight");
    await fleet.grant("job:a");
  });
});

test("more waiters than requests in flight fill the queue, and one more is refused", async () => {
  const fleet = fleetOf(await freshNamespace(server, { protocol: "grpc" }));
  const wait = () => fleet.grant("job:a", { waitForAgent: true, maxWait: { seconds: 60n } });
  const waiting: Promise<unknown>[] = [];
  while (waiting.length < WAITERS) {
    waiting.push(...range(10).map(wait));
    await expect.poll(() => scrape(server)).toMatchObject({ calls_waiting: waiting.length });
  }
  expect(await reasonOf(wait())).toBe("QUEUE_FULL");
  await fleet.put("a", ["job:*"], { capacity: WAITERS });
  await Promise.all(waiting);
});

test("a burst past the requests in flight is shed", async () => {
  const fleet = fleetOf(await freshNamespace(server, { protocol: "grpc" }));
  const results = await Promise.allSettled(range(10 * IN_FLIGHT).map(() => fleet.lease("job:a")));
  const errors = results.flatMap((result) => (result.status === "rejected" ? [String(result.reason)] : []));
  expect(errors.length).toBeGreaterThan(0);
  for (const error of errors) expect(error).toContain("--requests-in-flight");
});

test("deep JSON and bodies that inflate past a limit are refused", async () => {
  const gzip = { "content-encoding": "gzip" };
  expect((await post(`{"requests":${"[".repeat(50_000)}${"]".repeat(50_000)}}`)).status).toBe(400);
  expect((await post(gzipSync(" ".repeat(LIMITS.messageBytes + 1)), gzip)).status).toBe(429);
  expect((await post(gzipSync(`{"requests":[${"{},".repeat(1_300_000)}{}]}`), gzip)).status).toBe(429);
  expect((await post("{}", gzip)).status).toBe(400);
  expect((await post(gzipSync('{"requests":[{}]}'), gzip)).status).toBe(200);
});

test("the history cannot be shorter than request ids are remembered", async () => {
  expect((await runCli(["serve", "--history-hours", "23"])).stderr).toContain("from 24");
});

test("the manual gives every limit with its default", () => {
  const page = readFileSync(join(ROOT, "docs/reference/limits.md"), "utf8");
  for (const [name, value] of Object.entries(LIMITS)) {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    expect(page).toContain(`| \`--${flag}\` | ${value.toLocaleString("en-US")}`);
  }
});
