import type { Context } from "../../../api/context.js";
import { boundedText, required } from "../../../api/fields.js";
import { pagerOf, rangeOf } from "../../../api/paging.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { transactAs } from "../../../api/transact-as.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { countOf, quote } from "../../../core/words.js";
import { Provider, type TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { payloadText } from "../../../scheduling/tasks/payload.js";
import { EventTypeEntity, SubscriptionEntity } from "../../../store/entities/triggers.js";
import { builtInType } from "./built-in.js";
import { allEventTypes, findEventType, searchEventTypes } from "./catalog.js";
import { type EventType, type Listed, ownEventType } from "./event-type.js";

const SAMPLE_BYTES = 256 * 1_024;

function listed({ name, description, provider, builtIn }: Listed) {
  return { name, description, provider: Provider[provider], builtIn };
}

function whole(type: EventType) {
  return { ...listed(type), samplePayload: type.sample, filterFields: type.filterFields };
}

function newName(text: string, field: string): string {
  const name = normaliseName(text, field);
  checkClean("", { [field]: name });
  if (!/^github\.($|\.|[^.]+\.$)/.test(name)) return name;
  throw invalid(field, `${quote(name)} names no event of GitHub's; write github.EVENT or github.EVENT.ACTION`);
}

export function eventTypeHandlers(context: Context) {
  return {
    putEventType: {
      roles: ADMINS,
      async handle(request, call) {
        const { namespace } = call;
        const { name, description, samplePayload } = required(request.eventType, "event_type");
        const limits = { ...context.limits, payloadBytes: SAMPLE_BYTES };
        const field = "event_type.name";
        const row = {
          name: newName(name, field),
          description: boundedText(description, "event_type.description", 4_096),
          sample: payloadText(samplePayload, "event_type.sample_payload", limits),
        };
        const builtIn = await builtInType(row.name);
        return transactAs(context, call, async ({ em }) => {
          if (builtIn && (await em.count(EventTypeEntity, { namespace, name: row.name })) === 0)
            throw new Rejection("NAME_TAKEN", `${field} ${quote(row.name)} is built in; subscribe to it as it is`, {
              field,
            });
          await em.upsert(EventTypeEntity, { namespace, ...row });
          return { result: { eventType: whole(ownEventType(row)) } };
        });
      },
    },
    getEventType: {
      roles: READERS,
      async handle({ eventTypeName }, call) {
        const { namespace } = call;
        await context.engine.catchUp(namespace);
        return { eventType: whole(await findEventType(context, call, eventTypeName, "event_type_name")) };
      },
    },
    listEventTypes: {
      roles: READERS,
      async handle(request, call) {
        const { namespace } = call;
        await context.engine.catchUp(namespace);
        if (request.query === "") {
          const page = pagerOf(request, "event-types").pick(await allEventTypes(context, call), (type) => type.name);
          return { eventTypes: page.items.map(listed), nextPageToken: page.nextPageToken };
        }
        const { types } = await searchEventTypes(context, call, request.query, "query");
        const { start, end, nextPageToken } = rangeOf(request, "event-matches");
        return { eventTypes: types.slice(start, end).map(listed), nextPageToken: nextPageToken(types) };
      },
    },
    deleteEventType: {
      roles: ADMINS,
      async handle(request, call) {
        const { namespace } = call;
        const field = "event_type_name";
        const name = normaliseName(request.eventTypeName, field);
        const builtIn = await builtInType(name);
        return transactAs(context, call, async ({ em }) => {
          const existed = (await em.nativeDelete(EventTypeEntity, { namespace, name })) > 0;
          const subject = `${field} ${quote(name)}`;
          if (!existed && builtIn) throw invalid(field, `${quote(name)} is built in; give one of your own`);
          if (!existed)
            throw new Rejection("EVENT_TYPE_NOT_FOUND", `${subject} does not exist; check the name`, { field });
          const users = builtIn ? 0 : await em.count(SubscriptionEntity, { namespace, eventType: name });
          if (users > 0) {
            const problem = `is used by ${countOf(users, "subscription")}, which must be deleted first`;
            throw new Rejection("EVENT_TYPE_IN_USE", `${subject} ${problem}`, { field });
          }
          return { result: {} };
        });
      },
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
