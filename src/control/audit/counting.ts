import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { boundedNumber, HOUR, millisOf, SECOND, timestampOf } from "../../api/fields.js";
import type { CountDecisionsRequest, CountDecisionsResponseSchema } from "../../gen/caproute/v1/audit_pb.js";
import { toMillis } from "../../store/sql.js";
import { BOTH, Ledger } from "./ledger.js";

const MOST_STRETCHES = 25;

export async function countDecisions(
  { database, engine }: Context,
  namespace: string,
  request: CountDecisionsRequest,
): Promise<MessageInitShape<typeof CountDecisionsResponseSchema>> {
  const window = millisOf(request.window, "window", 60 * SECOND, 168 * HOUR) ?? HOUR;
  const count = boundedNumber(request.intervalCount || 60, "interval_count", 1, 500);
  await engine.catchUp(namespace);

  const ledger = new Ledger(database, namespace);
  const whole = await ledger.whole();
  const start = whole.now - window;
  const intervals = Array.from({ length: count }, (_, at) => ({
    startTime: timestampOf(Math.ceil(start + (at * window) / count)),
    grantedCount: 0,
    busyCount: 0,
    unroutableCount: 0,
  }));
  const place = `greatest(0, least(${count - 1}, floor((${toMillis("create_time")} - ${start}) * ${count} / ${window})))`;
  const from = await ledger.numberAt(start, whole);
  let { to } = whole;
  for (let read = 0; read < MOST_STRETCHES && to > from; read++) {
    const stretch = await ledger.stretch(BOTH, { from, to });
    const selects = [
      `select create_time, 'granted' as outcome, 1 as count ${ledger.rows({ table: "lease" }, stretch)}`,
      `select create_time, lower(outcome), count ${ledger.rows({ table: "decision" }, stretch)} and kind = 'REFUSAL'`,
    ];
    for (const row of await ledger.ask(selects, `${place} as place, outcome, sum(count) as count`, "group by 1, 2")) {
      const interval = intervals[Number(row.place)];
      if (interval) interval[`${row.outcome as "granted" | "busy" | "unroutable"}Count`] += Number(row.count);
    }
    to = stretch.from;
  }
  return { intervals, truncated: to > from };
}
