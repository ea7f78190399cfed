import { normaliseName } from "../../../core/capability/normalise.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf, quote } from "../../../core/words.js";
import { Provider, type TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Context } from "../../context.js";
import { boundedText, required } from "../../fields.js";
import { pagerOf } from "../../paging.js";
import { ADMINS, type Handlers, READERS } from "../../service.js";
import { payloadText, weightOf } from "../../tasks/payload.js";
import { SubscriptionEntity } from "../entities.js";
import { allEventTypes, findEventType, type Listed, rankEventTypes } from "./catalog.js";
import { type EventType, EventTypeEntity, ownEventType } from "./event-type.js";
import { GITHUB_PREFIX } from "./github.js";

const SAMPLE_BYTES = 256 * 1_024;

function listed({ name, description, provider }: Listed) {
  return { name, description, provider: Provider[provider] };
}

function whole(type: EventType) {
  return { ...listed(type), samplePayload: type.sample, filterFields: type.filterFields };
}

function ownName(text: string, field: string, reason: "NAME_TAKEN" | "INVALID_FIELD"): string {
  const name = normaliseName(text, field);
  if (!name.startsWith(GITHUB_PREFIX)) return name;
  const problem = `names that start with ${quote(GITHUB_PREFIX)} are built in; give one of your own`;
  throw new Rejection(reason, `${field} is ${quote(name)}, but ${problem}`, { field });
}

export function eventTypeHandlers(context: Context) {
  return {
    putEventType: {
      roles: ADMINS,
      handle(request, { namespace }) {
        const { name, description, samplePayload } = required(request.eventType, "event_type");
        const limits = { ...context.limits, payloadBytes: SAMPLE_BYTES };
        const row = {
          name: ownName(name, "event_type.name", "NAME_TAKEN"),
          description: boundedText(description, "event_type.description", 4_096),
          sample: payloadText(samplePayload, "event_type.sample_payload", limits),
        };
        return context.turns.submit(namespace, {
          alone: true,
          weight: weightOf(row.sample),
          run({ carry }) {
            carry({ entity: EventTypeEntity, kind: "upsert", row });
            return { eventType: whole(ownEventType(row)) };
          },
        });
      },
    },
    getEventType: {
      roles: READERS,
      async handle({ eventTypeName }, { namespace }) {
        await context.turns.catchUp(namespace);
        return { eventType: whole(await findEventType(context, namespace, eventTypeName, "event_type_name")) };
      },
    },
    listEventTypes: {
      roles: READERS,
      async handle(request, { namespace }) {
        await context.turns.catchUp(namespace);
        if (request.query.trim() === "") {
          const page = pagerOf(request, "event-types").pick(
            await allEventTypes(context, namespace),
            (type) => type.name,
          );
          return { eventTypes: page.items.map(listed), nextPageToken: page.nextPageToken };
        }
        const matches = await rankEventTypes(context, namespace, request.query);
        const page = pagerOf(request, "event-matches").pick(matches.entries(), ([at]) => String(at).padStart(9, "0"));
        return { eventTypes: page.items.map(([, { item }]) => listed(item)), nextPageToken: page.nextPageToken };
      },
    },
    deleteEventType: {
      roles: ADMINS,
      handle(request, { namespace }) {
        const field = "event_type_name";
        const name = ownName(request.eventTypeName, field, "INVALID_FIELD");
        return context.turns.submit(namespace, {
          alone: true,
          lookups: () => [
            { entity: EventTypeEntity, by: { property: "name", values: [name] } },
            { entity: SubscriptionEntity },
          ],
          run({ found, carry }) {
            const row = found(EventTypeEntity).find((type) => type.name === name);
            const subject = `${field} ${quote(name)}`;
            if (!row)
              throw new Rejection("EVENT_TYPE_NOT_FOUND", `${subject} does not exist; check the name`, { field });
            const users = found(SubscriptionEntity).filter(({ eventType }) => eventType === name).length;
            if (users > 0) {
              const problem = `is used by ${countOf(users, "subscription")}, which must be deleted first`;
              throw new Rejection("EVENT_TYPE_IN_USE", `${subject} ${problem}`, { field });
            }
            carry({ entity: EventTypeEntity, kind: "delete", row });
            return {};
          },
        });
      },
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
