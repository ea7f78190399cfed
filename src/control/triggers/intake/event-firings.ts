import { setImmediate } from "node:timers/promises";
import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../../api/context.js";
import type { Command, Turn } from "../../../engine/command.js";
import { weightOf } from "../../../scheduling/tasks/payload.js";
import { ConnectionEntity } from "../../../store/entities/connections.js";
import {
  DeliveryEntity,
  type DeliveryRow,
  KeptInputEntity,
  SubscriptionEntity,
  type SubscriptionRow,
} from "../../../store/entities/triggers.js";
import { connectionLookup, shutOutReason } from "../connections/connection.js";
import { deliver, type Fired, type Firing, type Occasion, prepareFiring } from "../firing.js";

/** A turn that writes about this many rows gets more time. */
const BULKY_WEIGHT = 5_000;

/** An event, as one subscription wants it. */
export interface Wanted {
  readonly subscription: SubscriptionRow;
  readonly eventId: string;
  readonly input: JsonObject;
  /** The failed delivery that this runs again. */
  readonly rerunOf?: DeliveryRow;
}

interface Prepared extends Wanted {
  readonly occasion: Occasion;
  readonly firing: Firing;
}

/** Fires one subscription, unless it has been paused or deleted, or its delivery rerun, since it was read. */
function fire(turn: Turn, { subscription, input, rerunOf, occasion, firing }: Prepared): Fired[] {
  const { found, carry } = turn;
  const row = found(SubscriptionEntity).find(({ id }) => id === subscription.id);
  const connection = found(ConnectionEntity).find(({ id }) => id === subscription.connectionId);
  if (!row || row.paused || !connection) return [];
  if (rerunOf && found(DeliveryEntity).find(({ id }) => id === rerunOf.id)?.outcome !== "FAILED") return [];
  const error = shutOutReason(connection, row);
  const fired = error ? deliver(turn, row, occasion, { outcome: "FAILED", taskId: null, error }) : firing.run(turn);
  const { id, outcome } = fired;
  if (!rerunOf && outcome === "FAILED")
    carry({ entity: KeptInputEntity, kind: "insert", row: { id, input: JSON.stringify(input) } });
  if (rerunOf && outcome !== "FAILED") carry({ entity: KeptInputEntity, kind: "delete", row: { id } });
  return [fired];
}

/** The command that fires these subscriptions. It answers with the deliveries that it made or ran again. */
export async function eventFirings(
  context: Context,
  namespace: string,
  wanted: readonly Wanted[],
): Promise<Command<Fired[]>> {
  const prepared: Prepared[] = [];
  let weight = 1;
  for (const one of wanted) {
    // Many subscriptions on one large event must not hold up other calls.
    await setImmediate();
    const { subscription, eventId, input, rerunOf } = one;
    const occasion = { eventId, eventType: subscription.eventType, rerunOf };
    const firing = await prepareFiring(context, namespace, subscription, occasion, input);
    // A firing that fails writes its input too.
    weight += weightOf(JSON.stringify(input));
    prepared.push({ ...one, occasion, firing });
  }
  return {
    alone: true,
    weight,
    bulky: weight > BULKY_WEIGHT,
    lookups: (fleet) => [
      ...prepared.flatMap(({ subscription, firing }) => [
        connectionLookup("id", subscription.connectionId),
        ...(firing.lookups?.(fleet) ?? []),
      ]),
      { entity: SubscriptionEntity, by: { property: "id", values: wanted.map(({ subscription }) => subscription.id) } },
      { entity: DeliveryEntity, by: { property: "id", values: wanted.flatMap(({ rerunOf }) => rerunOf?.id ?? []) } },
    ],
    run: (turn) => prepared.flatMap((one) => fire(turn, one)),
  };
}
