import { expect, onTestFinished, test, vi } from "vitest";
import { createPresence } from "../../src/sdk/agent/presence.js";
import { createServerClock } from "../../src/sdk/agent/server-clock.js";

test("the server's clock is placed by the quickest call, until a call shows that it has jumped", () => {
  const clock = createServerClock();
  expect(clock.earliest(5_000)).toBe(-Infinity);
  clock.observe(5_000, 100, 102);
  clock.observe(8_000, 1_000, 3_200);
  expect(clock.earliest(9_000)).toBe(4_100);
  clock.observe(70_000, 5_000, 5_002);
  expect(clock.earliest(71_000)).toBe(6_000);
});

test("a late heartbeat does not vouch for the leases from before it", () => {
  const now = vi.spyOn(performance, "now");
  onTestFinished(() => now.mockRestore());
  const presence = createPresence(1_000);
  function beat(sent: number, answered: number): void {
    now.mockReturnValue(answered);
    presence.acknowledge(sent, undefined, { draining: false, stuckHandlerCount: 0 });
  }
  beat(0, 10);
  beat(500, 510);
  expect(presence.onlineUntil(100)).toBe(1_500);
  beat(1_400, 1_600);
  expect([presence.onlineUntil(100), presence.onlineUntil(1_700)]).toEqual([1_500, 2_400]);
});
