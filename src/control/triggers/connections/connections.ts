import { randomUUID } from "node:crypto";
import type { Context } from "../../../api/context.js";
import { enumName, required } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { etagFor } from "../../../api/resource/etag.js";
import { resourceHandlers } from "../../../api/resource/handlers.js";
import { keyIn } from "../../../api/resource/read.js";
import { checkStored, existing, save } from "../../../api/resource/write.js";
import { ADMINS, type Handlers } from "../../../api/service.js";
import { transactAs } from "../../../api/transact-as.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { quote } from "../../../core/words.js";
import type { Turn } from "../../../engine/command.js";
import {
  type Connection,
  Provider,
  ProviderSchema,
  type TriggerService,
  type UpdateConnectionRequest,
} from "../../../gen/caproute/v1/trigger_pb.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import { putOne } from "../shared/put.js";
import { connectionMessage, nameTaken } from "./connection.js";
import { allowedOf, putConnections, requesterWarnings } from "./put.js";
import { connections } from "./resource.js";
import { NO_SECRETS, secretsAfter, uncomparedSecret } from "./secrets.js";

/** Commits the row that `next` makes of the connection with this name, and answers with it. */
function write(
  { engine }: Context,
  asker: Asker,
  name: string,
  fields: Connection,
  next: (stored: ConnectionRow | undefined, now: number) => ConnectionRow,
): Promise<{ connection: Connection; warnings: string[] }> {
  const { namespace, caller } = asker;
  return transactAs({ engine }, asker, async (transaction) => {
    const stored = (await transaction.em.findOne(ConnectionEntity, { namespace, name })) ?? undefined;
    const row = next(stored, transaction.now);
    const warnings = [...requesterWarnings(row), ...uncomparedSecret(caller, stored, fields)];
    const record = save(connections, transaction, caller, stored, row);
    const connection = { ...connectionMessage(row), etag: etagFor(connections, row, caller) };
    return {
      run(turn: Turn) {
        record(turn);
        return { connection, warnings };
      },
    };
  });
}

function createConnection(context: Context, fields: Connection, author: Asker) {
  const name = normaliseName(fields.name, "connection.name");
  const provider = enumName<typeof Provider>(ProviderSchema, fields.provider, "connection.provider");
  const allowedPrincipals = allowedOf(fields, "connection");
  return write(context, author, name, fields, (asked, createTime) => {
    if (asked?.secret) throw nameTaken(name, "connection.name");
    checkStored(connections, author.caller, name, asked, { etag: fields.etag, etagField: "connection.etag" });
    if (!asked) checkClean("connection.", { name });
    const base = asked ?? { id: randomUUID(), requester: null, requestReason: "", ...NO_SECRETS };
    const row = { ...base, name, provider, allowedPrincipals, createTime };
    return { ...row, ...secretsAfter(context, author.caller, row, fields, "connection", createTime) };
  });
}

function updateConnection(context: Context, request: UpdateConnectionRequest, author: Asker) {
  const fields = required(request.connection, "connection");
  const named = {
    ...keyIn(connections, fields.name, "connection.name"),
    etag: fields.etag,
    etagField: "connection.etag",
  };
  const given = allowedOf(fields, "connection");
  const clear = request.clearAllowedPrincipals;
  if (clear && given.length > 0)
    throw invalid("clear_allowed_principals", "comes with connection.allowed_principals; give one or the other");
  return write(context, author, named.key, fields, (stored, now) => {
    const row = existing(connections, stored, author.caller, named);
    if (row.secret === null)
      throw new Rejection(
        "CONNECTION_PENDING",
        `${quote(row.name)} is only a request; supply it by creating a connection of that name`,
      );
    if (fields.provider !== Provider.UNSPECIFIED && fields.provider !== Provider[row.provider])
      throw invalid("connection.provider", `cannot change from ${row.provider}; create another connection`);
    const secrets = secretsAfter(context, author.caller, row, fields, "connection", now);
    return { ...row, ...secrets, allowedPrincipals: clear || given.length > 0 ? given : row.allowedPrincipals };
  });
}

export function connectionHandlers(context: Context) {
  return {
    ...resourceHandlers(context, connections),
    createConnection: {
      roles: ADMINS,
      handle: (request, call) => createConnection(context, required(request.connection, "connection"), call),
    },
    putConnection: {
      roles: ADMINS,
      async handle({ connection: message, createOnly }, call) {
        const entry = { message, field: "connection", createOnly };
        const { row, warnings } = await putOne(context, call, putConnections, entry);
        return { connection: { ...connectionMessage(row), etag: etagFor(connections, row, call.caller) }, warnings };
      },
    },
    updateConnection: { roles: ADMINS, handle: (request, call) => updateConnection(context, request, call) },
  } satisfies Partial<Handlers<typeof TriggerService>>;
}
