import { randomUUID } from "node:crypto";
import { normaliseName, normalisePatterns } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { countOf, quote } from "../../../core/words.js";
import { type Connection, Provider, type TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import type { Context } from "../../context.js";
import { boundedText, enumName, required } from "../../fields.js";
import { pagerOf } from "../../paging.js";
import { ADMINS, type Handlers, READERS } from "../../service.js";
import { SubscriptionEntity } from "../entities.js";
import { SCHEMES } from "../intake/schemes.js";
import type { Author } from "../trigger.js";
import { connectionLookup, connectionMessage, connectionNotFound, maySee } from "./connection.js";
import { ConnectionEntity, type ConnectionRow } from "./entities.js";

type Reply = Promise<{ connection: Connection }>;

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
  return normalisePatterns(allowedPrincipals, "connection.allowed_principals", 256);
}

function createConnection(context: Context, fields: Connection, { namespace, caller }: Author): Reply {
  const name = normaliseName(fields.name, "connection.name");
  const provider = enumName(Provider, fields.provider, "connection.provider");
  const allowedPrincipals = allowedOf(fields);
  return context.turns.submit(namespace, {
    alone: true,
    lookups: () => [connectionLookup("name", name)],
    run({ draft, found, carry }) {
      const [asked] = found(ConnectionEntity);
      if (asked?.secret) throw nameTaken(name, "connection.name");
      const base = asked ?? { id: randomUUID(), requester: null, requestReason: "" };
      const secret = sealSecret(context, fields.secret, { id: base.id, provider });
      const row = { ...base, name, provider, secret, allowedPrincipals, createTime: draft.now };
      carry({ entity: ConnectionEntity, kind: "upsert", row });
      return { connection: connectionMessage(row, caller) };
    },
  });
}

function updateConnection(context: Context, fields: Connection, { namespace, caller }: Author): Reply {
  const name = normaliseName(fields.name, "connection.name");
  const allowedPrincipals = allowedOf(fields);
  return context.turns.submit(namespace, {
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
      const row = { ...stored, allowedPrincipals, secret };
      carry({ entity: ConnectionEntity, kind: "upsert", row });
      return { connection: connectionMessage(row, caller) };
    },
  });
}

function deleteConnection({ turns }: Context, text: string, { namespace }: Author): Promise<Record<string, never>> {
  const name = normaliseName(text, "connection_name");
  return turns.submit(namespace, {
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

export async function listConnections(
  { database, turns }: Context,
  paging: { pageSize: number; pageToken: string },
  { namespace, caller }: Author,
): Promise<{ connections: Connection[]; nextPageToken: string }> {
  const pager = pagerOf(paging, "connections");
  await turns.catchUp(namespace);
  const rows = await database.orm.em.fork().find(ConnectionEntity, { namespace });
  const visible = rows.filter((row) => maySee(row, caller));
  const { items, nextPageToken } = pager.pick(visible, ({ name }) => name);
  return { connections: items.map((row) => connectionMessage(row, caller)), nextPageToken };
}

/** Asks a person for a connection. Asking again answers with the same one. */
export async function requestConnection(
  { turns, limits }: Context,
  request: { name: string; provider: ConnectionRow["provider"]; reason: string },
  { namespace, caller }: Author,
): Reply {
  const name = normaliseName(request.name, "name");
  const { provider } = request;
  const asked = { requester: caller.principal, requestReason: boundedText(request.reason, "reason", 1_024) };
  return turns.submit(namespace, {
    alone: true,
    lookups: () => [{ entity: ConnectionEntity }],
    run({ draft, found, carry }) {
      const rows = found(ConnectionEntity);
      const stored = rows.find((row) => row.name === name);
      if (stored?.provider === provider && maySee(stored, caller))
        return { connection: connectionMessage(stored, caller) };
      if (stored) throw nameTaken(name, "name");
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
      return { connection: connectionMessage(row, caller) };
    },
  });
}

export function connectionHandlers(context: Context) {
  return {
    createConnection: {
      roles: ADMINS,
      handle: (request, call) => createConnection(context, required(request.connection, "connection"), call),
    },
    updateConnection: {
      roles: ADMINS,
      handle: (request, call) => updateConnection(context, required(request.connection, "connection"), call),
    },
    listConnections: { roles: READERS, handle: (request, call) => listConnections(context, request, call) },
    deleteConnection: {
      roles: ADMINS,
      handle: (request, call) => deleteConnection(context, request.connectionName, call),
    },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
