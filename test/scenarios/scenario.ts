import { Code } from "@connectrpc/connect";
import { expect, inject, test } from "vitest";
import { type Address, freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { type Fleet, fleetOf } from "../support/fleet.js";

let sharedServer: Promise<Address> | undefined;

async function askForServer(url: string): Promise<Address> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Address;
}

/** A test that runs on each database, in a new namespace of a server that it shares with all other scenarios. */
export const scenario = test.extend<{ server: Address; fleet: Fleet }>({
  server: async ({ skip }, use) => {
    sharedServer ??= askForServer(inject("scenarioServer") ?? skip("this machine has no PostgreSQL"));
    return use(await sharedServer);
  },
  fleet: async ({ server }, use) => use(fleetOf(await freshNamespace(server))),
});

/** For a scenario of hundreds of calls in a row, each of which can take a while on a busy machine. */
export const MANY_CALLS = { timeout: 240_000 };

/** Expects an error with this code and an ErrorInfo reason, whose message holds each of `mentions`. */
export async function expectFailure(call: Promise<unknown>, code: Code, ...mentions: string[]): Promise<void> {
  const failure = await failureOf(call);
  expect(Code[failure.code], failure.message).toBe(Code[code]);
  expect(failure.reason, failure.message).toMatch(/^[A-Z_]+$/);
  for (const mention of mentions) expect(failure.message).toContain(mention);
}

export function expectInvalid(call: Promise<unknown>, ...mentions: string[]): Promise<void> {
  return expectFailure(call, Code.InvalidArgument, ...mentions);
}

export function numbered(prefix: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => prefix + String(index).padStart(4, "0"));
}
