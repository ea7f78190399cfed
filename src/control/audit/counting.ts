import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { boundedNumber, HOUR, millisOf, SECOND, timestampOf } from "../../api/fields.js";
import { boundOf, Ledger } from "../../api/ledger.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { CountDecisionsRequest, CountDecisionsResponseSchema } from "../../gen/caproute/v1/audit_pb.js";
import { DecisionEntity } from "../../store/entities/record.js";
import { LeaseEntity } from "../../store/entities/work.js";
import { databaseNow } from "../../store/now.js";

const MOST_STRETCHES = 25;

/** Counts a stretch by outcome, and by the interval that each entry falls in. */
const COUNT_STRETCH = `select floor((round(date_part('epoch', create_time) * 1000) - $1::float8) * $2 / $3) as place,
    outcome, sum(count)::float8 as count
  from (
    select namespace, id, create_time, 'granted' as outcome, 1 as count from lease
    union all select namespace, id, create_time, lower(outcome), count from decision where kind = 'REFUSAL'
  ) entries
  where namespace = $4 and id >= $5 and id < $6 group by 1, 2`;

interface Count {
  readonly place: number;
  readonly outcome: "granted" | "busy" | "unroutable";
  readonly count: number;
}

export async function countDecisions(
  { database, engine }: Context,
  asker: Asker,
  request: CountDecisionsRequest,
): Promise<MessageInitShape<typeof CountDecisionsResponseSchema>> {
  const { namespace } = asker;
  const window = millisOf(request.window, "window", 60 * SECOND, 168 * HOUR) ?? HOUR;
  const count = boundedNumber(request.intervalCount || 60, "interval_count", 1, 500);
  await engine.catchUp(namespace);

  const ledger = new Ledger(database.for(asker), namespace, [LeaseEntity, DecisionEntity]);
  const whole = await ledger.whole();
  const start = (await databaseNow(database.for(asker))) - window;
  const intervals = Array.from({ length: count }, (_, at) => ({
    startTime: timestampOf(Math.ceil(start + (at * window) / count)),
    grantedCount: 0,
    busyCount: 0,
    unroutableCount: 0,
  }));
  const from = await ledger.numberAt(start, whole);
  let { to } = whole;
  for (let read = 0; read < MOST_STRETCHES && to > from; read++) {
    const stretch = await ledger.stretch({ from, to });
    const values = [start, count, window, namespace, boundOf(stretch.from), boundOf(stretch.to)];
    for (const row of await database.for(asker).query<Count>(COUNT_STRETCH, values)) {
      const interval = intervals[Math.min(Math.max(row.place, 0), count - 1)];
      if (interval) interval[`${row.outcome}Count`] += row.count;
    }
    to = stretch.from;
  }
  return { intervals, truncated: to > from };
}
