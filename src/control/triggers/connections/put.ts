import { randomUUID } from "node:crypto";
import type { Context } from "../../../api/context.js";
import { boundedText, enumName, required } from "../../../api/fields.js";
import { findByKeys } from "../../../api/resource/read.js";
import { checkStored, save } from "../../../api/resource/write.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName, normalisePatterns } from "../../../core/capability/normalise.js";
import { invalid, Rejection } from "../../../core/rejection.js";
import { mapInSlices } from "../../../core/slices.js";
import { quote } from "../../../core/words.js";
import { type Connection, Provider, ProviderSchema } from "../../../gen/caproute/v1/trigger_pb.js";
import type { ConnectionRow } from "../../../store/entities/connections.js";
import type { Entry, Put } from "../shared/put.js";
import { mayUse } from "./connection.js";
import { connections } from "./resource.js";
import { SCHEMES } from "./schemes.js";

export function sealSecret(
  { keyring }: Context,
  secret: string,
  row: Pick<ConnectionRow, "id" | "provider">,
  field: string,
): string {
  boundedText(required(secret.trim() ? secret : undefined, field), field, 1_024);
  SCHEMES[row.provider].checkSecret?.(secret, field);
  return keyring.seal(secret, row.id);
}

export function allowedOf({ allowedPrincipals }: Connection, field: string): string[] {
  checkClean(`${field}.`, { allowed_principals: allowedPrincipals });
  return normalisePatterns(allowedPrincipals, `${field}.allowed_principals`, 256);
}

export function requesterWarnings(row: ConnectionRow): string[] {
  const { requester } = row;
  if (requester === null || mayUse(row, { principal: requester, creator: requester })) return [];
  return [`${quote(requester)} asked for it, but is not allowed to use it; add that to its allowed_principals`];
}

/** Sealing never gives the same text twice, so only opening shows that a secret is the stored one. */
function isStored({ keyring }: Context, secret: string, sealed: string, id: string): boolean {
  try {
    return keyring.open(sealed, id) === secret;
  } catch (error) {
    // Setting it again is the remedy for one that cannot be opened.
    if (error instanceof Rejection) return false;
    throw error;
  }
}

function rowOf(
  context: Context,
  { message, field }: Entry<Connection>,
  before: ConnectionRow | undefined,
  blank: Pick<ConnectionRow, "name" | "createTime">,
): ConnectionRow {
  const provider =
    before && message.provider === Provider.UNSPECIFIED
      ? before.provider
      : enumName<typeof Provider>(ProviderSchema, message.provider, `${field}.provider`);
  const allowedPrincipals = allowedOf(message, field);
  const { secret } = message;
  const seal = (id: string): string => sealSecret(context, secret, { id, provider }, `${field}.secret`);
  if (before?.secret) {
    if (provider !== before.provider)
      throw invalid(`${field}.provider`, `cannot change from ${before.provider}; create another connection`);
    const stays = secret === "" || isStored(context, secret, before.secret, before.id);
    return { ...before, allowedPrincipals, secret: stays ? before.secret : seal(before.id) };
  }
  if (secret === "")
    throw invalid(
      `${field}.secret`,
      `is missing, and connection ${quote(blank.name)} has no stored one; in a file, give secret_env a variable that is set`,
    );
  if (!before) checkClean(`${field}.`, { name: blank.name });
  const base = before ?? { id: randomUUID(), requester: null, requestReason: "" };
  return { ...base, ...blank, provider, allowedPrincipals, secret: seal(base.id) };
}

export const putConnections: Put<Connection, ConnectionRow> = async (context, transaction, { caller }, entries) => {
  const names = entries.map(({ message, field }) => normaliseName(message.name, `${field}.name`));
  const stored = await findByKeys(transaction, connections, names);
  return context.engine.inSlices(
    mapInSlices(entries, (entry, at) => {
      const { message, field, createOnly } = entry;
      const name = names[at] as string;
      const before = stored(name);
      checkStored(connections, name, before, { etag: message.etag, etagField: `${field}.etag`, createOnly });
      const row = rowOf(context, entry, before, { name, createTime: transaction.now });
      const record = save(connections, transaction, caller, before, row);
      return { row, finish: (turn) => ({ ...record(turn), warnings: requesterWarnings(row) }) };
    }),
  );
};
