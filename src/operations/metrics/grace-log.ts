import type { Context } from "../../api/context.js";

/** Tells the operator why leases outlived their time. Only the replica that gave the grace says so. */
export function logOutageGrace({ engine, log }: Pick<Context, "engine" | "log">): void {
  engine.observe(({ namespace, afterCommit }, { changes }) => {
    let leases = 0;
    for (const { table, before, row } of changes) if (table === "lease" && row?.graced && !before?.graced) leases++;
    if (leases > 0) afterCommit(() => log.warn({ namespace, leases }, "gave leases grace after an outage"));
  });
}
