import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test } from "vitest";
import { CaprouteError } from "../../src/sdk/error.js";
import { keepRenewed } from "../../src/sdk/renewal.js";

const TTL_MS = 60_000;

test.each([
  ["Unavailable", "tried again"],
  ["Internal", "tried again"],
  // What Connect makes of a proxy's HTTP 500.
  ["Unknown", "tried again"],
  ["FailedPrecondition", "LEASE_LOST"],
  ["PermissionDenied", "LEASE_LOST"],
] as const)("a renewal that fails with %s: %s", async (code, expected) => {
  const outcome = new Promise<string>((resolve) => {
    let attempts = 0;
    const renewal = keepRenewed({
      leaseId: "a",
      ttlMs: TTL_MS,
      since: performance.now() - TTL_MS / 2,
      async renew() {
        if (attempts++ === 0) throw new CaprouteError(Code[code], "CALL_FAILED", "it failed");
        resolve("tried again");
      },
      onLost: ({ reason }) => resolve(reason),
    });
    onTestFinished(renewal.stop);
  });
  expect(await outcome).toBe(expected);
});
