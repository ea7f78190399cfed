import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { query } from "../support/postgres.js";
import { cliOf, ROOT } from "../support/process.js";
import { requiresOwnPostgres } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";
import { startCluster } from "./cluster.js";
import { checkHistory, type Violation } from "./history.js";
import { underLoad } from "./run.js";

/** A copy of the program whose replicas take the head's revision without reading what led to it. */
function programWithoutCatchUp(): string {
  const copy = scratchDirectory();
  cpSync(join(ROOT, "dist"), join(copy, "dist"), { recursive: true });
  for (const name of ["node_modules", "package.json"]) symlinkSync(join(ROOT, name), join(copy, name));
  const file = join(copy, "dist/src/engine/memory.js");
  const opening = "function* catchUp(fleet, entries) {";
  const skip = "return [];";
  const source = readFileSync(file, "utf8");
  expect(source).toContain(opening);
  writeFileSync(file, source.replace(opening, opening + skip));
  return cliOf(copy);
}

/** What the fault test reports of that program, run until the history shows `awaited`. */
async function violationsOf(awaited: Violation, statement?: string): Promise<readonly Violation[]> {
  const cluster = await startCluster(programWithoutCatchUp(), []);
  onTestFinished(cluster.close);
  if (statement) await query(cluster.postgres.url, statement);
  const { violations } = await underLoad(cluster, { seed: 1, patienceMs: 1_000, watched: false }, ({ history }) =>
    expect.poll(() => checkHistory(history)).toContainEqual(awaited),
  );
  return violations;
}

describe.runIf(requiresOwnPostgres())("without the catch-up step, the fault test fails", () => {
  test("the unique slot index turns double leases into errors", async () => {
    const internal: Violation = { kind: "error", detail: expect.stringContaining("[internal]") };
    const violations = await violationsOf(internal);
    expect(violations).toContainEqual(internal);
    expect(violations.map(({ kind }) => kind)).not.toContain("double lease");
  });

  test("with that index dropped too, two callers hold one slot", async () => {
    const double: Violation = { kind: "double lease", detail: expect.stringContaining("at once") };
    // Each replica also stores what it takes for an agent's first lease.
    const drop = "drop index lease_active_slot; alter table last_lease drop constraint last_lease_pkey";
    expect(await violationsOf(double, drop)).toContainEqual(double);
  });
});
