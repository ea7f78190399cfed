import { ANONYMOUS } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { DEFAULT_NAMESPACE } from "../../api/namespace.js";
import { assignmentsOf } from "../../core/commands/end-lease.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { LeaseRow } from "../../core/fleet/rows.js";
import { Rejection } from "../../core/rejection.js";
import { complete } from "./complete.js";
import { readPayload } from "./payload.js";

export const STARTER_NAMES = ["default-1", "default-2"];

/** An agent that is put again with another version is the operator's own, and the server stops answering for it. */
export const STARTER_VERSION = "caproute-starter";

/** Answers the starter agents' tasks with their input. Every replica tries, and the first result stands. */
export function answerForStarters(context: Context): void {
  const { engine, stopping, log } = context;
  const namespace = DEFAULT_NAMESPACE;
  const isStarter = (fleet: Fleet | undefined, name: string): boolean =>
    STARTER_NAMES.includes(name) && fleet?.get("agent", name)?.version === STARTER_VERSION;

  async function echo({ id, terms }: LeaseRow): Promise<void> {
    try {
      const { input = {} } = await readPayload(context, namespace, terms.taskId ?? "");
      await complete(
        context,
        { leaseId: id, result: { case: "output", value: input } },
        { namespace, caller: ANONYMOUS },
      );
    } catch (err) {
      if (!(err instanceof Rejection && err.reason === "LEASE_ENDED"))
        log.warn({ err }, "a starter agent could not answer");
    }
  }

  engine.events.on("changed", (changed, changes) => {
    if (changed !== namespace || stopping.aborted) return;
    const fleet = engine.peek(namespace);
    const starters = STARTER_NAMES.filter((name) => isStarter(fleet, name));
    if (!fleet || starters.length === 0) return;
    const granted = changes?.flatMap(({ table, before, row }) => (table === "lease" && !before && row ? row : []));
    for (const lease of granted ?? starters.flatMap((name) => assignmentsOf(fleet, name)))
      if (lease.state === "ACTIVE" && lease.terms.taskId && starters.includes(lease.agent))
        context.finishBeforeClosing(echo(lease));
  });
}
