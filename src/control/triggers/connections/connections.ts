import { randomUUID } from "node:crypto";
import type { Context } from "../../../api/context.js";
import { boundedText, enumName, required } from "../../../api/fields.js";
import { type Page, type Paging, pagerOf } from "../../../api/paging.js";
import { ADMINS, type Handlers, READERS } from "../../../api/service.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName, normalisePatterns } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { countOf, quote } from "../../../core/words.js";
import {
  type Connection,
  Provider,
  ProviderSchema,
  type TriggerService,
  type UpdateConnectionRequest,
} from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import { SubscriptionEntity } from "../../../store/entities/triggers.js";
import { SCHEMES } from "../intake/schemes.js";
import type { Author } from "../trigger.js";
import { connectionLookup, connectionMessage, connectionNotFound, maySee, mayUse } from "./connection.js";

function nameTaken(name: string, field: string): Rejection {
  return new Rejection("NAME_TAKEN", `${field} ${quote(name)} is in use; choose another name`, { field });
}

function sealSecret({ keyring }: Context, secret: string, row: Pick<ConnectionRow, "id" | "provider">): string {
  const field = "connection.secret";
  boundedText(required(secret.trim() ? secret : undefined, field), field, 1_024);
  SCHEMES[row.provider].checkSecret?.(secret, field);
  return keyring.seal(secret, row.id);
}

function allowedOf({ allowedPrincipals }: Connection): string[] {
  checkClean("connection.", { allowed_principals: allowedPrincipals });
  return normalisePatterns(allowedPrincipals, "connection.allowed_principals", 256);
}

function requesterWarnings(row: ConnectionRow): string[] {
  const { requester } = row;
  if (requester === null || mayUse(row, { principal: requester, creator: requester })) return [];
  return [`${quote(requester)} asked for it, but is not allowed to use it; add that to its allowed_principals`];
}

function createConnection(
  context: Context,
  fields: Connection,
  { namespace }: Author,
): Promise<{ connection: Connection; warnings: string[] }> {
  const name = normaliseName(fields.name, "connection.name");
  const provider = enumName<typeof Provider>(ProviderSchema, fields.provider, "connection.provider");
  const allowedPrincipals = allowedOf(fields);
  return context.engine.submit(namespace, {
    alone: true,
    lookups: () => [connectionLookup("name", name)],
    run({ draft, found, carry }) {
      const [asked] = found(ConnectionEntity);
      if (asked?.secret) throw nameTaken(name, "connection.name");
      if (!asked) checkClean("connection.", { name });
      const base = asked ?? { id: randomUUID(), requester: null, requestReason: "" };
      const secret = sealSecret(context, fields.secret, { id: base.id, provider });
      const row = { ...base, name, provider, secret, allowedPrincipals, createTime: draft.now };
      carry({ entity: ConnectionEntity, kind: "upsert", row });
      return { connection: connectionMessage(row), warnings: requesterWarnings(row) };
    },
  });
}

function updateConnection(
  context: Context,
  request: UpdateConnectionRequest,
  { namespace }: Author,
): Promise<{ connection: Connection }> {
  const fields = required(request.connection, "connection");
  const name = normaliseName(fields.name, "connection.name");
  const given = allowedOf(fields);
  const clear = request.clearAllowedPrincipals;
  if (clear && given.length > 0)
    throw invalid("clear_allowed_principals", "comes with connection.allowed_principals; give one or the other");
  return context.engine.submit(namespace, {
    alone: true,
    lookups: () => [connectionLookup("name", name)],
    run({ found, carry }) {
      const [stored] = found(ConnectionEntity);
      if (!stored) throw connectionNotFound(name, "connection.name");
      if (stored.secret === null)
        throw new Rejection("CONNECTION_PENDING", `${quote(name)} is only a request; supply it with CreateConnection`);
      if (fields.provider !== Provider.UNSPECIFIED && fields.provider !== Provider[stored.provider])
        throw invalid("connection.provider", `cannot change from ${stored.provider}; create another connection`);
      const secret = fields.secret === "" ? stored.secret : sealSecret(context, fields.secret, stored);
      const allowedPrincipals = clear || given.length > 0 ? given : stored.allowedPrincipals;
      const row = { ...stored, allowedPrincipals, secret };
      carry({ entity: ConnectionEntity, kind: "upsert", row });
      return { connection: connectionMessage(row) };
    },
  });
}

function deleteConnection({ engine }: Context, text: string, { namespace }: Author): Promise<Record<string, never>> {
  const name = normaliseName(text, "connection_name");
  return engine.submit(namespace, {
    alone: true,
    lookups: () => [connectionLookup("name", name), { entity: SubscriptionEntity }],
    run({ found, carry }) {
      const [row] = found(ConnectionEntity);
      if (!row) throw connectionNotFound(name, "connection_name");
      const users = found(SubscriptionEntity).filter(({ connectionId }) => connectionId === row.id);
      if (users[0])
        throw new Rejection(
          "CONNECTION_IN_USE",
          `connection ${quote(name)} has ${countOf(users.length, "subscription")}, such as ${users[0].id}; delete them first`,
        );
      carry({ entity: ConnectionEntity, kind: "delete", row });
      return {};
    },
  });
}

export async function visibleConnections(
  { database, engine }: Context,
  { namespace, caller }: Author,
): Promise<ConnectionRow[]> {
  await engine.catchUp(namespace);
  const rows = await database.orm.em.fork().find(ConnectionEntity, { namespace }, { orderBy: { name: "asc" } });
  return rows.filter((row) => maySee(row, caller));
}

export async function connectionPage(context: Context, paging: Paging, author: Author): Promise<Page<ConnectionRow>> {
  return pagerOf(paging, "connections").pick(await visibleConnections(context, author), ({ name }) => name);
}

/** Asks a person for a connection. Asking again answers with the same one. */
export async function requestConnection(
  { engine, limits }: Context,
  request: { name: string; provider: ConnectionRow["provider"]; reason: string },
  { namespace, caller }: Author,
): Promise<ConnectionRow> {
  const name = normaliseName(request.name, "name");
  const { provider } = request;
  const asked = { requester: caller.principal, requestReason: boundedText(request.reason, "reason", 1_024) };
  return engine.submit(namespace, {
    alone: true,
    lookups: () => [{ entity: ConnectionEntity }],
    run({ draft, found, carry }) {
      const rows = found(ConnectionEntity);
      const stored = rows.find((row) => row.name === name);
      if (stored?.provider === provider && maySee(stored, caller)) return stored;
      if (stored) throw nameTaken(name, "name");
      checkClean("", { name });
      const most = limits.connectionRequestsPerAgent;
      if (rows.filter((row) => row.secret === null && row.requester === caller.principal).length >= most)
        throw new Rejection(
          "CONNECTION_REQUEST_LIMIT",
          `you are at the limit of ${most} pending connection requests; wait for an admin to supply or decline one`,
          { limit: String(most) },
        );
      const row = {
        ...asked,
        name,
        provider,
        id: randomUUID(),
        secret: null,
        allowedPrincipals: [],
        createTime: draft.now,
      };
      carry({ entity: ConnectionEntity, kind: "insert", row });
      return row;
    },
  });
}

export function connectionHandlers(context: Context) {
  return {
    createConnection: {
      roles: ADMINS,
      handle: (request, call) => createConnection(context, required(request.connection, "connection"), call),
    },
    updateConnection: { roles: ADMINS, handle: (request, call) => updateConnection(context, request, call) },
    listConnections: {
      roles: READERS,
      async handle(request, call) {
        const { items, nextPageToken } = await connectionPage(context, request, call);
        return { connections: items.map(connectionMessage), nextPageToken };
      },
    },
    deleteConnection: {
      roles: ADMINS,
      handle: (request, call) => deleteConnection(context, request.connectionName, call),
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
