import { randomBytes } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { AGENT_PREFIX, type Caller, type Role, TOKEN_PREFIX } from "../../api/caller.js";
import { digestOf } from "../../api/digest.js";
import { boundedNumber, boundedText, enumName, idOf, ifSet, timestampOf } from "../../api/fields.js";
import { normaliseName, normalisePatterns, normalisePrincipal } from "../../core/capability/normalise.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { principalOfGroup } from "../../core/routing/inquiry.js";
import { quote } from "../../core/words.js";
import {
  type CreateTokenRequest,
  RoleSchema,
  Role as RoleValue,
  type TokenSchema,
} from "../../gen/caproute/v1/token_pb.js";
import type { TokenRow } from "../../store/entities/tokens.js";
import type { Action, Notice } from "../../store/watch-log/notice.js";
import { couldBeSecret } from "./secret.js";

const MOST_PATTERNS = 256;
const MOST_SHARE = 1_000;
const MOST_INT32 = 2 ** 31 - 1;
export const LAST_TIME = Date.UTC(10_000, 0) - 1;

/** What a token and a binding both state. */
type Terms = Pick<
  CreateTokenRequest,
  "role" | "principal" | "actAs" | "maxPriority" | "maxLeases" | "share" | "builder" | "description"
>;

function principalOf(request: Terms, role: Role, field: string): string | undefined {
  const principal = ifSet(request.principal, field, normalisePrincipal);
  if (role === "AGENT") {
    if (!principal?.startsWith(AGENT_PREFIX) || principal === AGENT_PREFIX)
      throw invalid(field, `${quote(request.principal)} names no group; give an AGENT token agent:<group>`);
    return principalOfGroup(normaliseName(principal.slice(AGENT_PREFIX.length), field));
  }
  if (principal?.startsWith(AGENT_PREFIX))
    throw invalid(field, `${quote(principal)} is an agent's; give the role AGENT, or another principal`);
  if (principal?.startsWith(TOKEN_PREFIX))
    throw invalid(field, `${quote(principal)} begins with ${TOKEN_PREFIX}, which is reserved; choose another`);
  if (principal === undefined && role === "CALLER" && request.actAs.length === 0)
    throw invalid(field, "is empty; say whom a CALLER token acts as, such as app:billing");
  return principal;
}

function actAsOf(request: Terms, role: Role, field: string): string[] {
  const patterns = normalisePatterns(request.actAs, field, MOST_PATTERNS);
  if (patterns.length > 0 && role !== "CALLER") throw invalid(field, "is only for a CALLER token; leave it out");
  const agents = patterns.find((pattern) => pattern.startsWith(AGENT_PREFIX));
  if (agents) throw invalid(field, `${quote(agents)} names agents, which no caller may act as; remove it`);
  return patterns;
}

function expiryOf(time: Timestamp | undefined, now: number): number | null {
  if (!time) return null;
  const millis = timestampMs(time);
  if (millis <= now) throw invalid("expire_time", "has passed; give a time in the future, or leave it out for never");
  if (millis > LAST_TIME) throw invalid("expire_time", "is after the year 9999; leave it out for never");
  return millis;
}

/** Checks them. `path` begins the name of each field, and `unnamed` is the principal if they state none. */
export function termsOf(request: Terms, path: string, unnamed: string) {
  const role = enumName<typeof RoleValue>(RoleSchema, request.role, `${path}role`);
  const { maxPriority, maxLeases, builder } = request;
  if (builder && role !== "AGENT") throw invalid(`${path}builder`, "is only for an AGENT token; leave it out");
  return {
    role,
    principal: principalOf(request, role, `${path}principal`) ?? unnamed,
    actAs: actAsOf(request, role, `${path}act_as`),
    maxPriority: maxPriority === undefined ? null : boundedNumber(maxPriority, `${path}max_priority`, 0, MOST_INT32),
    maxLeases: maxLeases === undefined ? null : boundedNumber(maxLeases, `${path}max_leases`, 1, MOST_INT32),
    share: boundedNumber(request.share ?? 1, `${path}share`, 1, MOST_SHARE),
    builder,
    description: boundedText(request.description, `${path}description`, 1_024),
  };
}

/** Checks a request, and returns the token that it asks for. */
export function tokenOf(request: CreateTokenRequest, hash: string, creator: Caller): TokenRow {
  const now = Date.now();
  const id = now.toString(16).padStart(12, "0") + randomBytes(6).toString("hex");
  return {
    id,
    hash,
    ...termsOf(request, "", TOKEN_PREFIX + id),
    creator: creator.principal,
    createTime: now,
    expireTime: expiryOf(request.expireTime, now),
    revokeTime: null,
  };
}

export function requestKeyOf({ requestId }: CreateTokenRequest, creator: Caller): string | null {
  return requestId ? digestOf([creator.principal, boundedText(requestId, "request_id", 255)]) : null;
}

/** A repeat gets no new secret for the same token: one that came late would end the secret that its sender was given. */
export function madeAlready({ id }: TokenRow): Rejection {
  const message = `this request made the token ${id} already, and its secret cannot be shown again; revoke it, and make another`;
  return new Rejection("REQUEST_ID_REUSED", message, { field: "request_id", token_id: id });
}

/** No error here repeats the value, which may be a secret pasted by mistake. */
export function tokenIdOf(text: string): string {
  const id = idOf(text, "token_id");
  if (couldBeSecret(id)) throw invalid("token_id", "is a token's secret; give its id, which the list of tokens shows");
  return id;
}

export function existingToken(row: TokenRow | null): TokenRow {
  if (row) return row;
  throw new Rejection("TOKEN_NOT_FOUND", "token_id is not in this namespace; list the tokens for theirs", {
    field: "token_id",
  });
}

export function etagOf({ id, revokeTime }: TokenRow): string {
  return digestOf([id, revokeTime !== null]);
}

export function tokenMessage(row: TokenRow): MessageInitShape<typeof TokenSchema> {
  return {
    tokenId: row.id,
    role: RoleValue[row.role],
    principal: row.principal,
    actAs: [...row.actAs],
    maxPriority: row.maxPriority ?? undefined,
    maxLeases: row.maxLeases ?? undefined,
    share: row.share,
    builder: row.builder,
    description: row.description,
    creator: row.creator,
    createTime: timestampOf(row.createTime),
    expireTime: timestampOf(row.expireTime),
    revokeTime: timestampOf(row.revokeTime),
    etag: etagOf(row),
  };
}

export function tokenNotice(action: Action, { hash: _hash, ...row }: TokenRow, actor: string): Notice<TokenRow> {
  return ["token", action, row.id, { ...row, hash: "" }, actor];
}
