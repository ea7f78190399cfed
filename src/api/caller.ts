import type { EntityManager } from "@mikro-orm/core";
import { matchesAny } from "../core/capability/match.js";
import { Rejection } from "../core/rejection.js";
import { principalOfGroup } from "../core/routing/inquiry.js";
import { quote } from "../core/words.js";
import type { Stored } from "../store/entities/namespaces.js";
import type { Authority, Role } from "../store/entities/tokens.js";

export type { Role };

/** Who is calling. */
export interface Caller {
  readonly role: Role;
  readonly principal: string;
  /** The one namespace that it may use, or undefined for all. */
  readonly namespace: string | undefined;
  /** What its limits and shares are counted by. Unset for the admin token, and under `--auth none`. */
  readonly tokenId?: string;
  /** Patterns of the other principals that a CALLER may state. */
  readonly actAs?: readonly string[];
  readonly maxPriority?: number;
  readonly maxLeases?: number;
  /** Unset means 1. */
  readonly share?: number;
  readonly builder?: boolean;
  readonly jwt?: JwtGrant;
}

/** How a JWT came by its role. */
export interface JwtGrant {
  readonly binding: string;
  readonly claims: object;
  /** Whether the stored bindings still make these claims the same caller. */
  isGranted(em: EntityManager): Promise<boolean>;
}

/** With the principal after it, the `tokenId` of a JWT. */
export const JWT_PREFIX = "jwt:";

/** What is stored with work that runs later in a JWT's name, so that its bindings can be asked again. */
export function claimsOf({ jwt }: Caller): string | null {
  return jwt ? JSON.stringify(jwt.claims) : null;
}

export const AGENT_PREFIX = principalOfGroup("");
/** Begins the principals that the server gives out, so that no token can be made to own another's leases by them. */
export const TOKEN_PREFIX = "token:";

/** Everyone, under `--auth none`. */
export const ANONYMOUS: Caller = { role: "ADMIN", principal: "anonymous", namespace: undefined };
/** Whoever holds the admin token. */
export const ROOT: Caller = { role: "ADMIN", principal: `${TOKEN_PREFIX}admin`, namespace: undefined };
/** What the triggers that belong to a namespace run as. No token has this principal, and only an admin may state it. */
export const FLEET: Caller = { role: "ADMIN", principal: `${TOKEN_PREFIX}fleet`, namespace: undefined };

/** Whoever holds a token with this grant. */
export function callerOf(token: Stored<Authority> & { readonly id: string }): Caller {
  const { namespace, id: tokenId, role, principal, actAs, builder } = token;
  const limits = { maxPriority: token.maxPriority ?? undefined, maxLeases: token.maxLeases ?? undefined };
  return {
    role,
    principal,
    namespace,
    tokenId,
    actAs,
    builder,
    share: token.share > 1 ? token.share : undefined,
    ...limits,
  };
}

/** Whether it sees only what is its own, and only the groups that the rules open to it. */
export function isRestricted({ role }: Caller): boolean {
  return role === "CALLER" || role === "AGENT";
}

/** Whether it may read what tasks are given and what they return. */
export function seesPayloads({ role }: Caller): boolean {
  return role !== "VIEWER";
}

export function mayCreateNamespaces({ role, namespace }: Caller): boolean {
  return role === "ADMIN" && namespace === undefined;
}

/** An AGENT's group. */
export function groupOf({ role, principal }: Caller): string | undefined {
  return role === "AGENT" ? principal.slice(AGENT_PREFIX.length) : undefined;
}

export function mayActAs({ principal: own, actAs = [] }: Caller, principal: string): boolean {
  const reserved = principal.startsWith(AGENT_PREFIX) || principal.startsWith(TOKEN_PREFIX);
  return principal === own || (!reserved && matchesAny(actAs, principal));
}

/** Refuses a principal that a CALLER states and may not act as. An AGENT's is checked against its parent lease. */
export function checkMayActAs(caller: Caller, principal: string): void {
  if (caller.role !== "CALLER" || mayActAs(caller, principal)) return;
  throw new Rejection(
    "PRINCIPAL_NOT_ALLOWED",
    `principal ${quote(principal)} is not one that this token may act as; leave it out to act as ${quote(caller.principal)}`,
    { field: "principal" },
  );
}
