import { setTimeout as sleep } from "node:timers/promises";
import { Rejection, STATUS } from "../core/rejection.js";
import type { Command } from "../engine/command.js";
import type { Context } from "./context.js";
import type { Call } from "./service.js";
import { traceFields } from "./trace-fields.js";

const RETRY_MS = 500;

/** Commits what a call that has ended leaves to be undone, through any outage. The replica waits for it before it closes. */
export function cleanUpAfterCall(
  context: Context,
  { namespace, exchange }: Pick<Call, "namespace" | "exchange">,
  command: Command<void>,
  what: string,
  afterMs = 0,
): void {
  const { engine, stopping, log } = context;
  async function persist(): Promise<void> {
    if (afterMs > 0) await sleep(afterMs, undefined, { signal: stopping }).catch(Boolean);
    for (;;) {
      try {
        return await engine.submit(namespace, command);
      } catch (err) {
        if (err instanceof Rejection && err.reason === "NAMESPACE_NOT_FOUND") return;
        const passing = err instanceof Rejection && err.code === STATUS.UNAVAILABLE && !stopping.aborted;
        if (!passing) return log.warn({ namespace, err, ...traceFields(exchange) }, `could not ${what}`);
        await sleep(RETRY_MS);
      }
    }
  }
  context.finishBeforeClosing(persist());
}
