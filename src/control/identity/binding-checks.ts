// What a binding must be beside its writer, the other bindings and the server's settings.
import { isDeepStrictEqual } from "node:util";
import type { Issuer } from "../../api/issuer.js";
import type { Puts } from "../../api/resource/declaration.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { BindingEntity, type BindingRow } from "../../store/entities/bindings.js";
import type { Transaction } from "../../store/transaction.js";
import { namesAlike } from "./binding-match.js";
import { checkWithinOwnLimits } from "./own-limits.js";
import { claimsIn, reachOf } from "./principal-template.js";

/** Issuers that give anyone a JWT with any audience, and the claims that say whose it is. */
const PUBLIC_ISSUERS: Readonly<Record<string, RegExp>> = {
  "https://token.actions.githubusercontent.com":
    /^(sub=repo:[^*/]+\/|(repository|workflow_ref)=[^*/]+\/|(repository_id|repository_owner|repository_owner_id|enterprise)=[^*]+$)/,
};

/** How a file may spell a boolean or a number, which a claim never does. Also spaces at either end. */
const LOOSELY_TYPED = /^(True|TRUE|False|FALSE|\d+\.0+)$|^ | $/;

export async function storedBindings({ em, namespace }: Transaction): Promise<BindingRow[]> {
  const options = { disableIdentityMap: true, orderBy: { name: "asc" } } as const;
  return (await em.find(BindingEntity, { namespace }, options)).map(({ namespace: _, ...row }) => row);
}

/** Of two that name different people from the same principals, one would never apply. */
function checkNamesApart(edits: Puts<BindingRow>["edits"], others: readonly BindingRow[]): void {
  const owners = new Map<string, BindingRow>();
  for (const { row, field } of [...others.map((row) => ({ row, field: "" })), ...edits]) {
    if (claimsIn(row.principal).length === 0) continue;
    const reach = reachOf(row.principal, row.claims);
    const owner = owners.get(reach) ?? row;
    owners.set(reach, owner);
    if (field && !namesAlike(owner, row))
      throw invalid(
        `${field}.principal`,
        `${quote(row.principal)} could name someone whom the binding ${quote(owner.name)} names from another ${owner.issuer === row.issuer ? "claim" : "issuer"}; give it a prefix of its own`,
      );
  }
}

export async function checkBindings(
  transaction: Transaction,
  { edits, prunes, caller, limits: { bindingsPerNamespace: most } }: Puts<BindingRow>,
): Promise<void> {
  if (edits.length === 0) return;
  const stored = new Map((await storedBindings(transaction)).map((row) => [row.name, row]));
  const named = new Set(edits.map(({ row }) => row.name));
  const others = prunes ? [] : [...stored.values()].filter(({ name }) => !named.has(name));
  if (others.length + edits.length > Math.max(most, stored.size)) {
    const message = `a namespace may have ${most} bindings; match several JWTs with one, or raise --bindings-per-namespace`;
    throw new Rejection("BINDING_LIMIT", message, { limit: String(most) });
  }
  const changed = edits.filter(({ row }) => !isDeepStrictEqual(row, stored.get(row.name)));
  const grants = changed.map(({ row, field }) => ({ row, path: `${field}.` }));
  await checkWithinOwnLimits(transaction, caller, grants);
  checkNamesApart(edits, others);
}

export function bindingWarnings({ issuer, claims, expireTime }: BindingRow, trusted: readonly Issuer[]): string[] {
  const warnings: string[] = [];
  if (!trusted.some(({ url }) => url === issuer)) {
    const known = trusted.map(({ url }) => url).join(", ");
    const remedy = known ? `it trusts ${known}` : "start it with --oidc-issuer";
    warnings.push(`the server does not trust the issuer ${quote(issuer)}, so no JWT matches; ${remedy}`);
  }
  const narrowing = claims.filter(([name, pattern]) => !["iss", "aud"].includes(name) && /[^*]/.test(pattern));
  const owner = PUBLIC_ISSUERS[issuer];
  if (narrowing.length === 0) warnings.push("only aud narrows it, so it matches everyone who can get that audience");
  else if (owner && !claims.some((claim) => owner.test(claim.join("="))))
    warnings.push("no claim names the repository's owner, so a stranger's job can match; add repository_owner");
  for (const [name, pattern] of claims)
    if (LOOSELY_TYPED.test(pattern))
      warnings.push(
        `${quote(pattern)} matches only that very text in ${name}; check its spaces, and write a boolean as true and a number as 3`,
      );
  if (expireTime !== null && expireTime <= Date.now()) warnings.push("expire_time has passed, so no JWT matches");
  return warnings;
}
