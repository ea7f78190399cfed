import type { JWTPayload } from "jose";
import { AGENT_PREFIX, TOKEN_PREFIX } from "../../api/caller.js";
import { compile, type Matcher, specificityOf } from "../../core/capability/match.js";
import { compareText } from "../../core/words.js";
import type { BindingRow } from "../../store/entities/bindings.js";
import { claimsIn, principalFrom, reachOf } from "./principal-template.js";
import { isUnverified, type Trust } from "./verified-claims.js";

interface Compiled {
  readonly patterns: readonly (readonly [string, Matcher])[];
  readonly isFixed: boolean;
  readonly reaches: Matcher;
  readonly specificity: number;
}

const compiled = new WeakMap<BindingRow, Compiled>();

function compiledOf(binding: BindingRow): Compiled {
  let known = compiled.get(binding);
  if (!known) {
    const reach = reachOf(binding.principal, binding.claims);
    known = {
      patterns: binding.claims.map(([name, pattern]) => [name, compile(pattern)]),
      isFixed: claimsIn(binding.principal).length === 0,
      reaches: compile(reach),
      specificity: specificityOf(reach),
    };
    compiled.set(binding, known);
  }
  return known;
}

/** Dots reach into objects. A key may have dots of its own, as `kubernetes.io` has, so the longest is taken. */
function claimAt(holder: unknown, path: string, issuer: Trust): unknown {
  if (typeof holder !== "object" || holder === null || Array.isArray(holder)) return undefined;
  const claims = holder as Record<string, unknown>;
  if (Object.hasOwn(claims, path)) return isUnverified(claims, path, issuer) ? undefined : claims[path];
  for (let dot = path.lastIndexOf("."); dot > 0; dot = path.lastIndexOf(".", dot - 1)) {
    const key = path.slice(0, dot);
    if (Object.hasOwn(claims, key)) return claimAt(claims[key], path.slice(dot + 1), issuer);
  }
  return undefined;
}

function holds(value: unknown, matches: Matcher): boolean {
  if (typeof value === "string") return matches(value);
  // A longer number was rounded when it was read, and could pass for its neighbour.
  const isExact = typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return (isExact || typeof value === "boolean") && matches(String(value));
}

function isMatch(binding: BindingRow, issuer: Trust, claims: JWTPayload): boolean {
  if (binding.issuer !== issuer.url) return false;
  return compiledOf(binding).patterns.every(([name, matches]) => {
    const value = claimAt(claims, name, issuer);
    return Array.isArray(value) ? value.some((item) => holds(item, matches)) : holds(value, matches);
  });
}

/** Whether two bindings give one principal only for the same claims. */
export function namesAlike(a: BindingRow, b: BindingRow): boolean {
  return a.issuer === b.issuer && a.principal === b.principal;
}

const byName = (a: BindingRow, b: BindingRow): number => compareText(a.name, b.name);

/**
 * The first binding by name that a verified JWT matches, and the principal that it gives. If that binding cannot name the
 * JWT there is no access, since a later one might give more.
 */
export function grantFor<Row extends BindingRow>(
  bindings: readonly Row[],
  issuer: Trust,
  claims: JWTPayload,
  now = Date.now(),
): { readonly binding: Row; readonly principal: string } | undefined {
  const matching = bindings.filter((each) => isMatch(each, issuer, claims));
  const [binding] = matching.filter(({ expireTime }) => expireTime === null || expireTime > now).sort(byName);
  if (!binding) return undefined;
  if (compiledOf(binding).isFixed) return { binding, principal: binding.principal };

  const principal = principalFrom(binding.principal, (name) => claimAt(claims, name, issuer));
  if (!principal || principal.startsWith(AGENT_PREFIX) || principal.startsWith(TOKEN_PREFIX)) return undefined;
  // Where several bindings could give this principal, it belongs to the one that spells out the most of it.
  const [owner = binding] = bindings
    .filter((each) => compiledOf(each).reaches(principal))
    .sort((a, b) => compiledOf(b).specificity - compiledOf(a).specificity || byName(a, b));
  const isOwn = compiledOf(owner).isFixed
    ? matching.some((each) => each.principal === owner.principal)
    : namesAlike(owner, binding);
  return isOwn ? { binding, principal } : undefined;
}
