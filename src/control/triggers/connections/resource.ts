import type { Paging } from "../../../api/paging.js";
import type { Names, Resource } from "../../../api/resource/declaration.js";
import { pageByKey } from "../../../api/resource/read.js";
import { READERS } from "../../../api/service.js";
import { Rejection } from "../../../core/rejection.js";
import { countOf, quote } from "../../../core/words.js";
import { ConnectionSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import { SubscriptionEntity } from "../../../store/entities/triggers.js";
import type { Transaction } from "../../../store/transaction.js";
import { keptForAgents } from "../../catalog/agents-use.js";
import { connectionMessage, connectionNotFound, maySee } from "./connection.js";
import { markOf } from "./keyring.js";

async function checkUnused({ em, namespace }: Transaction, rows: readonly ConnectionRow[]): Promise<void> {
  const where = { namespace, connectionId: rows.map(({ id }) => id) };
  const all = await em.find(SubscriptionEntity, where, {
    fields: ["id", "name", "connectionId"],
    orderBy: { id: "asc" },
  });
  const users = all.filter(({ connectionId }) => connectionId === all[0]?.connectionId);
  if (!users[0]) return;
  const name = rows.find(({ id }) => id === users[0]?.connectionId)?.name ?? "";
  throw new Rejection(
    "CONNECTION_IN_USE",
    `connection ${quote(name)} has ${countOf(users.length, "subscription")}, such as ${users[0].name ?? users[0].id}; delete them first`,
  );
}

export const connections: Resource<ConnectionRow, typeof ConnectionSchema> & Names<"connection"> = {
  kind: "connection",
  key: "name",
  schema: ConnectionSchema,
  home: { entity: ConnectionEntity, checkUnused, keeps: keptForAgents("connection_id", ({ id }) => id) },
  fields: {
    name: "identity",
    id: "identity",
    provider: "shown",
    secret: "secret",
    oldSecret: "state",
    oldSecretExpireTime: "shown",
    allowedPrincipals: "shown",
    requester: "shown",
    requestReason: "shown",
    createTime: "state",
  },
  readers: READERS,
  nameOf: (row) => row.name,
  withoutSecrets: (row) => ({ ...row, secret: row.secret === null ? null : "", oldSecret: null }),
  compared: (row) => ({ ...row, secret: row.secret && markOf(row.secret) }),
  inWords: ({ oldSecretExpireTime: time }) => ({ oldSecretExpireTime: time && new Date(time).toISOString() }),
  maySee,
  notFound: connectionNotFound,
  related: () => undefined,
  message: connectionMessage,
  page: (context, request: Paging & { pending?: boolean }, asker) =>
    pageByKey(context, connections, request, asker, ({ secret }) => !request.pending || secret === null),
};
