import { expect, test } from "vitest";
import { grant } from "../../src/core/commands/grant.js";
import { release } from "../../src/core/commands/hold-lease.js";
import { deleteAgent } from "../../src/core/commands/operate-agent.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import type { Draft } from "../../src/core/fleet/draft.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import type { LeaseRow } from "../../src/core/fleet/rows/work.js";
import { select } from "../../src/core/routing/decide.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { atOnce } from "../../src/core/slices.js";
import { Staged } from "./staged.js";

const ROUTE: Route = { requirements: ["tool:a"], principal: "one" };
const equals = (): Staged => new Staged({ a: ["tool:a"], b: ["tool:a"] }, 2);

function lease(draft: Draft, pin: string): LeaseRow {
  const claim = { route: { ...ROUTE, pin }, terms: { owner: "" }, ttl: 1_000, requestKey: null, calls: [] };
  return grant(draft, select(inquire(draft.fleet, claim.route)), claim);
}

/** Checks the replica that wrote, one that follows the log, and one that loads now. */
function expectWinner({ world }: Staged, name: string): void {
  const fleets = [world.memoryOf("left"), world.memoryOf("right"), world.load()];
  expect(fleets.map((fleet) => select(inquire(fleet, ROUTE))?.agent.name)).toEqual([name, name, name]);
}

test("a lease that has ended still counts as its agent's last", () => {
  const staged = equals();
  staged.end(staged.lease("tool:a", { pin: "a" }));
  expectWinner(staged, "b");
});

test("a lease that begins and ends in one turn counts as its agent's last", () => {
  const staged = equals();
  staged.run((draft) => release(draft, lease(draft, "a")));
  expectWinner(staged, "b");
});

test("the late end of an earlier lease does not hide a later one", () => {
  const staged = equals();
  const [first, second, third] = ["a", "b", "a"].map((pin) => staged.lease("tool:a", { pin }));
  for (const held of [second, third, first]) staged.end(held);
  expectWinner(staged, "b");
});

test("a grant whose commit was lost does not count", () => {
  const staged = equals();
  staged.world.turn("left", [(draft) => lease(draft, "a")], { commit: false });
  expectWinner(staged, "a");
  staged.world.turn("left", [(draft) => release(draft, lease(draft, "a"))], { commit: false });
  expectWinner(staged, "a");
});

test("a new agent does not inherit the last lease of a deleted one of its name", () => {
  const staged = equals();
  for (const pin of ["b", "a"]) staged.end(staged.lease("tool:a", { pin }));
  const row = staged.fleet.get("agent", "a");
  staged.run((draft) => {
    atOnce(deleteAgent(draft, "a", false));
    putAgent(draft, row, "agent");
  });
  expectWinner(staged, "a");
});
