import type { JsonObject } from "@bufbuild/protobuf";
import { distance } from "fastest-levenshtein";
import type { Context } from "../../../api/context.js";
import { boundedText } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { etagFor } from "../../../api/resource/etag.js";
import { canonical, normaliseName } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { mapInSlices } from "../../../core/slices.js";
import { listOf, quote } from "../../../core/words.js";
import { EventTypeEntity } from "../../../store/entities/triggers.js";
import { eachRow } from "../../../store/scan.js";
import { ANY_STANDARD_EVENT, builtInEntries, builtInType } from "./built-in.js";
import { type EventType, GITHUB_PREFIX, type Listed, ownEventType, providerOf } from "./event-type.js";
import type { Entry } from "./ranking.js";
import { eventTypes } from "./resource.js";
import { type Found, search } from "./search.js";

/** Longer text in an event cannot name a type, however it is spelled. */
const LONGEST_NAME = 1_024;

async function ownTypes({ database }: Context, asker: Asker): Promise<Listed[]> {
  const { namespace } = asker;
  const types: Listed[] = [];
  const source = { entity: EventTypeEntity, fields: ["name", "description"] };
  for await (const { name, description } of eachRow(database.for(asker), namespace, source))
    types.push({ name, description, provider: providerOf(name), builtIn: false });
  return types;
}

/** An operator's type keeps its place when a later release builds its name in. */
async function builtInBeside(own: readonly Listed[]): Promise<Entry<Listed>[]> {
  const taken = new Set(own.map(({ name }) => name));
  return (await builtInEntries()).filter(({ item }) => !taken.has(item.name));
}

export async function allEventTypes(context: Context, asker: Asker): Promise<Listed[]> {
  const own = await ownTypes(context, asker);
  return [...own, ...(await builtInBeside(own)).map(({ item }) => item)];
}

async function lookUp({ database }: Context, asker: Asker, name: string): Promise<EventType | undefined> {
  const { namespace } = asker;
  const row = await database.for(asker).em().findOne(EventTypeEntity, { namespace, name });
  return row ? { ...ownEventType(row), etag: etagFor(eventTypes, row, asker.caller) } : builtInType(name);
}

function gapTo(name: string, known: string): { known: string; gap: number } {
  return { known, gap: Math.min(distance(name, known), distance(GITHUB_PREFIX + name, known)) };
}

function notFoundAmong(name: string, gaps: ReturnType<typeof gapTo>[], field: string): Rejection {
  const near = gaps
    .filter(({ gap }) => gap <= Math.max(2, name.length / 3))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 3)
    .map(({ known }) => quote(known));
  const remedy = near.length > 0 ? `did you mean ${listOf(near, "or")}?` : "search the event types for its name";
  return new Rejection("EVENT_TYPE_NOT_FOUND", `${field} ${quote(name)} is not an event type; ${remedy}`, { field });
}

/** Suggests the nearest of a few hundred names. */
export function eventTypeNotFound(name: string, names: readonly string[], field: string): Rejection {
  return notFoundAmong(
    name,
    names.map((known) => gapTo(name, known)),
    field,
  );
}

export async function findEventType(context: Context, asker: Asker, text: string, field: string): Promise<EventType> {
  const name = normaliseName(text, field);
  const found = await lookUp(context, asker, name);
  if (found) return found;
  const types = await allEventTypes(context, asker);
  throw notFoundAmong(name, await context.engine.inSlices(mapInSlices(types, (type) => gapTo(name, type.name))), field);
}

function isName(value: unknown): value is string {
  return typeof value === "string" && value.length <= LONGEST_NAME;
}

/** The event types that one of GitHub's deliveries belongs to. */
export function githubEventNames(eventHeader: string, { action }: JsonObject): string[] {
  const event = GITHUB_PREFIX + eventHeader.toLowerCase();
  return isName(action) ? [event, `${event}.${canonical(action)}`] : [event];
}

/** The event types that a Standard Webhooks event belongs to. The scheme recommends `type`, and senders differ. */
export function standardEventNames({ type, event_type, eventType, event }: JsonObject): string[] {
  const name = [type, event_type, eventType, event].find((value) => typeof value === "string");
  return isName(name) ? [ANY_STANDARD_EVENT.name, canonical(name)] : [ANY_STANDARD_EVENT.name];
}

export async function searchEventTypes(context: Context, asker: Asker, phrase: string, field: string): Promise<Found> {
  if (!/[^\s\p{C}]/u.test(boundedText(phrase, field, 1_024)))
    throw invalid(field, 'is blank; describe an event, as in "a new issue is opened", or name a source');
  const own = await ownTypes(context, asker);
  return context.engine.inSlices(search(own, await builtInBeside(own), phrase));
}
