import { isDeepStrictEqual } from "node:util";
import type { EntitySchema, FilterQuery } from "@mikro-orm/core";
import { seesPayloads } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import type { Call } from "../../../api/service.js";
import { transactAs } from "../../../api/transact-as.js";
import { Rejection } from "../../../core/rejection.js";
import { atOnce } from "../../../core/slices.js";
import { snakeCase } from "../../../core/words.js";
import { requestKeyOf } from "../../../scheduling/leases/request.js";
import type { TriggerTerms } from "../../../store/entities/triggers.js";
import type { NewTrigger } from "./trigger.js";
import { commandOf, type Write } from "./write.js";

/** How one kind of trigger is made, and how a retry of that is answered. */
interface Creation<Row, Reply> {
  readonly entity: EntitySchema<Row>;
  prepare(requestKey: string | null): Write<Reply> | Promise<Write<Reply>>;
  repeat(earlier: Row): Promise<Reply>;
}

/** Creates a trigger, unless this request id has made one that still exists. */
export async function createOnce<Row extends { readonly requestKey: string | null }, Reply>(
  { engine }: Context,
  requestId: string,
  call: Call,
  { entity, prepare, repeat }: Creation<Row, Reply>,
): Promise<Reply> {
  // A retry is compared with the stored input, which a viewer's preview must not be.
  const mayRepeat = requestId !== "" && seesPayloads(call.caller);
  const requestKey = mayRepeat ? requestKeyOf("trigger", requestId, call.caller.principal, call) : null;
  const write = await prepare(requestKey);
  const outcome = await transactAs<{ earlier: Row } | { made: Reply }>({ engine }, call, async (transaction) => {
    const earlier = requestKey && (await transaction.em.findOne(entity, { requestKey } as FilterQuery<Row>));
    if (earlier) return { result: { earlier } };
    const command = commandOf(await write(transaction));
    return { run: (turn) => ({ made: atOnce(command.run(turn)) }) };
  });
  return "made" in outcome ? outcome.made : repeat(outcome.earlier);
}

/** Refuses a retry that asks for another trigger. `paused` is not compared, since it may have been set since. */
export function checkSameTrigger(
  asked: NewTrigger,
  earlier: NewTrigger,
  ownFields: Readonly<Record<string, readonly [asked: unknown, earlier: unknown]>>,
): void {
  const terms = Object.keys(asked.terms) as (keyof TriggerTerms)[];
  const [changed] =
    Object.entries({
      name: [asked.name, earlier.name],
      required_capabilities: [asked.requirements, earlier.requirements],
      workload_id: [asked.workloadId, earlier.workloadId],
      agent: [asked.pin, earlier.pin],
      principal: [asked.principal, earlier.principal],
      description: [asked.description, earlier.description],
      ...Object.fromEntries(
        terms.map((term) => [snakeCase(term), [asked.terms[term] ?? null, earlier.terms[term] ?? null]]),
      ),
      ...ownFields,
      // Through JSON, as the stored value went, which has no negative zero.
    }).find(([, [now, before]]) => !isDeepStrictEqual(JSON.parse(JSON.stringify(now)), before)) ?? [];
  if (changed)
    throw new Rejection(
      "REQUEST_ID_REUSED",
      `request_id was first sent with another value of ${changed}; use a new id for a new trigger`,
      { field: changed },
    );
}
