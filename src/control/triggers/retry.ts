import { isDeepStrictEqual } from "node:util";
import type { EntitySchema, FilterQuery } from "@mikro-orm/core";
import type { Context } from "../../api/context.js";
import type { Call } from "../../api/service.js";
import { isVerdict, Rejection } from "../../core/rejection.js";
import { snakeCase } from "../../core/words.js";
import type { Command } from "../../engine/command.js";
import { requestKeyOf } from "../../scheduling/leases/request.js";
import type { TriggerTerms } from "../../store/entities/triggers.js";
import type { NewTrigger } from "./trigger.js";

/** How one kind of trigger is made, and how a retry of that is answered. */
interface Creation<Row, Reply> {
  readonly entity: EntitySchema<Row>;
  command(requestKey: string | null): Promise<Command<Reply>>;
  repeat(earlier: Row): Promise<Reply>;
}

/** Creates a trigger, unless this request id has made one that still exists. */
export async function createOnce<Row extends { readonly requestKey: string | null }, Reply>(
  { database, engine }: Context,
  requestId: string,
  call: Call,
  { entity, command, repeat }: Creation<Row, Reply>,
): Promise<Reply> {
  if (requestId === "") return engine.submit(call.namespace, await command(null));
  const requestKey = requestKeyOf("trigger", requestId, call.caller.principal, call);
  try {
    const creation = await command(requestKey);
    return await engine.submit(call.namespace, {
      ...creation,
      lookups: (fleet) => [
        ...(creation.lookups?.(fleet) ?? []),
        { entity, by: { property: "requestKey", values: [requestKey] } },
      ],
      run(turn) {
        if (turn.found(entity).some((row) => (row as Row).requestKey === requestKey))
          throw new Rejection(
            "REQUEST_ID_REUSED",
            "request_id made a trigger that has just been deleted; send it again",
          );
        return creation.run(turn);
      },
    });
  } catch (error) {
    // Any refusal may be of a retry: the first call may have taken the last place, or its end time may have passed.
    const earlier =
      isVerdict(error) && (await database.orm.em.fork().findOne(entity, { requestKey } as FilterQuery<Row>));
    if (!earlier) throw error;
    return repeat(earlier);
  }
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
