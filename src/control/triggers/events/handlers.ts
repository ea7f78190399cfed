import type { Caller } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import { pagerOf, rangeOf } from "../../../api/paging.js";
import { etagFor } from "../../../api/resource/etag.js";
import { commit, deletion } from "../../../api/resource/write.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { invalid } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import { Provider, type TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { EventTypeRow } from "../../../store/entities/triggers.js";
import { putOne } from "../shared/put.js";
import { builtInType } from "./built-in.js";
import { allEventTypes, findEventType, searchEventTypes } from "./catalog.js";
import { type EventType, type Listed, ownEventType } from "./event-type.js";
import { putEventTypes } from "./put.js";
import { eventTypes } from "./resource.js";

function listed({ name, description, provider, builtIn }: Listed) {
  return { name, description, provider: Provider[provider], builtIn };
}

function whole(type: EventType) {
  return { ...listed(type), samplePayload: type.sample, filterFields: type.filterFields, etag: type.etag };
}

export function eventTypeMessage(row: EventTypeRow, caller: Caller) {
  return whole({ ...ownEventType(row), etag: etagFor(eventTypes, row, caller) });
}

export function eventTypeHandlers(context: Context) {
  return {
    putEventType: {
      roles: ADMINS,
      async handle({ eventType: message, createOnly }, call) {
        const { row } = await putOne(context, call, putEventTypes, { message, field: "event_type", createOnly });
        return { eventType: eventTypeMessage(row, call.caller) };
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
      async handle({ eventTypeName, etag }, call) {
        const { key, next } = deletion(eventTypes, eventTypeName, call.caller, etag);
        const builtIn = await builtInType(key);
        const ownOnly = (before: EventTypeRow | undefined) => {
          if (!before && builtIn && !etag)
            throw invalid("event_type_name", `${quote(key)} is built in; give one of your own`);
          return next(before);
        };
        return commit(context, eventTypes, call, { key, next: ownOnly }, () => ({}));
      },
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
