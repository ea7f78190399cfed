import assert from "node:assert/strict";
import type { LeaseRow } from "../../src/core/fleet/rows/work.js";
import type { Command } from "../../src/engine/command.js";
import type { Pace } from "../../src/engine/pace.js";
import { Cluster, type Replica } from "./cluster.js";
import { type Ask, lease } from "./commands.js";
import { Session } from "./sessions.js";

export const NAMESPACE = "a";

/** Two replicas and one namespace, which only `writer` has written, for a test that tells a story step by step. */
export async function stage(capacity = 1, pace?: Pace) {
  const cluster = new Cluster(1, false, pace);
  const [writer, other] = [await cluster.start(), await cluster.start()];
  await cluster.create(writer, NAMESPACE, capacity);
  writer.turns.length = 0;
  const submit = <Result>(command: Command<Result>, on = writer) => on.engine.submit(NAMESPACE, command);
  const run = <Result>(command: Command<Result>, on = writer) => cluster.until(submit(command, on));
  return {
    cluster,
    writer,
    other,
    /** Time stands still until the test moves it. */
    submit,
    run,
    grant: async (ask?: Ask, on?: Replica) => (await run(lease(ask), on)) ?? assert.fail("it was not granted"),
    stored: ({ id }: LeaseRow) => cluster.stored(NAMESPACE).row("lease", id) ?? assert.fail(`${id} is not stored`),
    liveLeases: () => cluster.stored(NAMESPACE).load().leases.size,
    /** Takes the namespace's lock for a time, as a session that is no replica's. */
    lockFor(millis: number): void {
      const session = new Session();
      assert.ok(cluster.database.locks.tryTake(NAMESPACE, session));
      cluster.scheduler.after(millis, () => cluster.database.end(session, "rollback"));
    },
    /** Moves time on until all have settled, and gives for each its failure's reason or message, or else "ok". */
    async outcomes(...calls: Promise<unknown>[]): Promise<string[]> {
      const settled = await cluster.until(Promise.allSettled(calls));
      return settled.map((call) => (call.status === "fulfilled" ? "ok" : (call.reason.reason ?? call.reason.message)));
    },
  };
}
