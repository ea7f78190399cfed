import { EventEmitter, once } from "node:events";
import { Code } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import type { Exchange } from "../../src/api/endpoint.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { invalid, Rejection } from "../../src/core/rejection.js";
import { connect } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { STREAM, serveStandIn, streamingTransport } from "./stand-in.js";

describe.for(["grpc", "connect", "json", "grpc-web"] as const)("over %s", (protocol) => {
  const openStream = async (server: Parameters<typeof streamingTransport>[0], signal?: AbortSignal) => {
    const transport = streamingTransport(server, protocol);
    const { message } = await transport.stream(STREAM, signal, undefined, undefined, createAsyncIterable([{}]));
    return message[Symbol.asyncIterator]();
  };

  test("a rejection arrives whole, in any script", async () => {
    const server = await serveStandIn(() => Promise.reject(invalid("agent", "is «日本語 100%\n🙂» \ud800")));
    expect(await failureOf(connect(server, { protocol }).routing.lease({}))).toEqual({
      code: Code.InvalidArgument,
      reason: "INVALID_FIELD",
      message: "agent is «日本語 100%\n🙂» \ufffd",
      metadata: { field: "agent" },
    });
  });

  test("a huge message keeps its field and its remedy", async () => {
    const server = await serveStandIn(() => Promise.reject(invalid("agent", `${"🙂".repeat(1e5)}; shorten it`)));
    const { message } = await failureOf(connect(server, { protocol }).routing.lease({}));
    expect(message).toMatch(/^agent (🙂){1,128}…(🙂){1,128}; shorten it$/);
  });

  test("an unexpected error is logged, and only its id is sent", async () => {
    const lines: string[] = [];
    const log = pino({}, { write: (line) => void lines.push(line) });
    const server = await serveStandIn(() => Promise.reject(new Error("a secret")), { log });
    const failure = await failureOf(connect(server, { protocol }).routing.lease({}));
    expect(failure).toMatchObject({ code: Code.Internal, reason: "INTERNAL" });
    expect(failure.message).not.toContain("secret");
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { errorId: failure.metadata.errorId, err: { message: "a secret" } },
    ]);
  });

  test("a request over the size limit is refused with the remedy", async () => {
    const server = await serveStandIn(async () => ({}), { limits: { ...DEFAULT_LIMITS, messageBytes: 100_000 } });
    const { routing } = connect(server, { protocol });
    const failure = await failureOf(routing.lease({ agent: "a".repeat(150_000) }));
    expect(failure).toMatchObject({ reason: "MESSAGE_TOO_LARGE", message: expect.stringContaining("--message-bytes") });
    expect((await failureOf(routing.lease({ agent: "a".repeat(5e6) }))).code).toBe(Code.ResourceExhausted);
    await expect(routing.lease({ agent: "a".repeat(99_000) })).resolves.toBeDefined();
  });

  test("a call over the cap is refused, and a caller that leaves frees its place", async () => {
    const calls = new EventEmitter();
    const server = await serveStandIn(
      async (_, exchange) => {
        if (calls.emit("arrived")) await once(exchange.signal, "abort");
        calls.emit("left", exchange.cancelled);
        return {};
      },
      { limits: { ...DEFAULT_LIMITS, requestsInFlight: 1 } },
    );
    const { routing } = connect(server, { protocol });
    const caller = new AbortController();
    const waiting = failureOf(routing.lease({}, { signal: caller.signal }));
    await once(calls, "arrived");
    expect((await failureOf(routing.lease({}))).reason).toBe("OVERLOADED");
    caller.abort();
    expect(await once(calls, "left")).toEqual([true]);
    await waiting;
    await expect(routing.lease({})).resolves.toBeDefined();
  });

  test("a call that was answered never turns cancelled", async () => {
    const seen: [Exchange, AbortSignal][] = [];
    const server = await serveStandIn(async (_, exchange) => {
      seen.push([exchange, exchange.signal]);
      return { routingReason: exchange.header("authorization") };
    });
    const { routingReason } = await connect(server, { protocol, token: "t" }).routing.lease({});
    await server.close();
    expect(routingReason).toBe("Bearer t");
    expect(seen.map(([exchange, signal]) => [exchange.cancelled, signal.aborted])).toEqual([[false, false]]);
  });

  test("a stream delivers its messages in order, then its error", async () => {
    const server = await serveStandIn(async function* () {
      for (let seconds = 0n; seconds < 100n; seconds++) yield { ttl: { seconds } };
      throw new Rejection("LEASE_ENDED", "it ended");
    });
    const stream = await openStream(server);
    for (let seconds = 0n; seconds < 100n; seconds++) expect((await stream.next()).value.ttl.seconds).toBe(seconds);
    expect((await failureOf(stream.next())).reason).toBe("LEASE_ENDED");
  });

  test("a stream ends when its reader leaves", async () => {
    let ended = false;
    const server = await serveStandIn(async function* () {
      try {
        for (;;) yield await new Promise<object>((resolve) => setImmediate(resolve, {}));
      } finally {
        ended = true;
      }
    });
    const reader = new AbortController();
    await (await openStream(server, reader.signal)).next();
    reader.abort();
    await expect.poll(() => ended).toBe(true);
  });

  test("a shutdown reports not ready, refuses new calls, ends waits and finishes the rest", async () => {
    const calls = new EventEmitter();
    let waitsEnded = false;
    const server = await serveStandIn(
      async () => {
        calls.emit("arrived");
        await once(calls, "finish");
        return { leaseId: "finished" };
      },
      { endWaits: () => (waitsEnded = true) },
    );
    const { routing } = connect(server, { protocol });
    const inFlight = routing.lease({});
    await once(calls, "arrived");
    const closed = server.close();
    expect((await fetch(`${server.url}/readyz`)).status).toBe(503);
    expect(await failureOf(routing.lease({}))).toMatchObject({ code: Code.Unavailable, reason: "SHUTTING_DOWN" });
    expect(waitsEnded).toBe(true);
    calls.emit("finish");
    expect((await inFlight).leaseId).toBe("finished");
    await closed;
    await expect(fetch(`${server.url}/healthz`)).rejects.toThrow();
  });
});
