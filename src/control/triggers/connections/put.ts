import { randomUUID } from "node:crypto";
import type { Caller } from "../../../api/caller.js";
import type { Context } from "../../../api/context.js";
import { enumName } from "../../../api/fields.js";
import { findByKeys } from "../../../api/resource/read.js";
import { checkStored, save } from "../../../api/resource/write.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName, normalisePatterns } from "../../../core/capability/normalise.js";
import { invalid } from "../../../core/rejection.js";
import { mapInSlices } from "../../../core/slices.js";
import { quote } from "../../../core/words.js";
import { type Connection, Provider, ProviderSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import type { ConnectionRow } from "../../../store/entities/connections.js";
import type { Entry, Put } from "../shared/put.js";
import { mayUse } from "./connection.js";
import { connections } from "./resource.js";
import { NO_SECRETS, secretsAfter, uncomparedSecret } from "./secrets.js";

export function allowedOf({ allowedPrincipals }: Connection, field: string): string[] {
  checkClean(`${field}.`, { allowed_principals: allowedPrincipals });
  return normalisePatterns(allowedPrincipals, `${field}.allowed_principals`, 256);
}

export function requesterWarnings(row: ConnectionRow): string[] {
  const { requester } = row;
  if (requester === null || mayUse(row, { principal: requester, creator: requester })) return [];
  return [`${quote(requester)} asked for it, but is not allowed to use it; add that to the principals that it allows`];
}

function rowOf(
  context: Context,
  caller: Caller,
  { message, field }: Entry<Connection>,
  before: ConnectionRow | undefined,
  blank: Pick<ConnectionRow, "name" | "createTime">,
): ConnectionRow {
  const provider =
    before && message.provider === Provider.UNSPECIFIED
      ? before.provider
      : enumName<typeof Provider>(ProviderSchema, message.provider, `${field}.provider`);
  const allowedPrincipals = allowedOf(message, field);
  if (before?.secret) {
    if (provider !== before.provider)
      throw invalid(`${field}.provider`, `cannot change from ${before.provider}; create another connection`);
    return { ...before, allowedPrincipals, ...secretsAfter(context, caller, before, message, field, blank.createTime) };
  }
  if (message.secret === "")
    throw invalid(
      `${field}.secret`,
      `is missing, and connection ${quote(blank.name)} has no stored one; in a file, give secret_env a variable that is set`,
    );
  if (!before) checkClean(`${field}.`, { name: blank.name });
  const base = before ?? { id: randomUUID(), requester: null, requestReason: "", ...NO_SECRETS };
  const row = { ...base, ...blank, provider, allowedPrincipals };
  return { ...row, ...secretsAfter(context, caller, row, message, field, blank.createTime) };
}

export const putConnections: Put<Connection, ConnectionRow> = async (context, transaction, { caller }, entries) => {
  const names = entries.map(({ message, field }) => normaliseName(message.name, `${field}.name`));
  const stored = await findByKeys(transaction, connections, names);
  return context.engine.inSlices(
    mapInSlices(entries, (entry, at) => {
      const { message, field, createOnly } = entry;
      const name = names[at] as string;
      const before = stored(name);
      checkStored(connections, caller, name, before, { etag: message.etag, etagField: `${field}.etag`, createOnly });
      const row = rowOf(context, caller, entry, before, { name, createTime: transaction.now });
      const warnings = [...requesterWarnings(row), ...uncomparedSecret(caller, before, message)];
      const record = save(connections, transaction, caller, before, row);
      return { row, finish: (turn) => ({ ...record(turn), warnings }) };
    }),
  );
};
