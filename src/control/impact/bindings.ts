// What changed bindings would give that was not given before. It errs only towards saying too much.
import { compile, matchesAny } from "../../core/capability/match.js";
import { compareText } from "../../core/words.js";
import type { BindingRow } from "../../store/entities/bindings.js";
import { reachOf } from "../identity/principal-template.js";
import { type Gain, listsMeet } from "./authority.js";

const atLeast = (a: number | null, b: number | null): boolean => (a ?? Infinity) >= (b ?? Infinity);

/** Whether every JWT that matches `narrow` matches `wide`. */
function matchesAll(wide: BindingRow | undefined, narrow: BindingRow): boolean {
  if (wide?.issuer !== narrow.issuer || !atLeast(wide.expireTime, narrow.expireTime)) return false;
  return wide.claims.every(([name, pattern]) =>
    narrow.claims.some(([other, text]) => other === name && compile(pattern)(text)),
  );
}

function givesAll(more: BindingRow, less: BindingRow): boolean {
  const roleHolds = more.role === "ADMIN" || (more.role === less.role && more.principal === less.principal);
  const actsAs = more.role === "ADMIN" || less.actAs.every((pattern) => matchesAny(more.actAs, pattern));
  const limitsHold = atLeast(more.maxPriority, less.maxPriority) && atLeast(more.maxLeases, less.maxLeases);
  return roleHolds && actsAs && limitsHold && more.share >= less.share && (more.builder || !less.builder);
}

/** Any claim but `sub` may be a list, and so match two patterns that have nothing in common. */
function mayShareJwts(a: BindingRow, b: BindingRow): boolean {
  const subjects = ({ claims }: BindingRow): string[] => [claims.find(([name]) => name === "sub")?.[1] ?? "*"];
  return a.issuer === b.issuer && listsMeet(subjects(a), subjects(b));
}

function gainOf(row: BindingRow, how = ""): Gain {
  const claims = row.claims.map(([name, pattern]) => `${name}=${pattern}`).join(" and ");
  return {
    kind: "binding",
    name: row.name,
    change: `gives the role ${row.role} to JWTs of ${row.issuer} with ${claims}${how}`,
    principals: [reachOf(row.principal, row.claims), ...row.actAs],
    capabilities: [],
    groups: [],
  };
}

export function bindingGains(before: readonly BindingRow[], after: readonly BindingRow[]): Gain[] {
  const [was, is] = [before, after].map((rows) => new Map(rows.map((row) => [row.name, row])));
  // The JWTs that a binding lets go of fall to the later ones, which may give more.
  const narrowed = before.filter((old) => !matchesAll(is?.get(old.name), old));
  return after.flatMap((row) => {
    const old = was?.get(row.name);
    if (!old || !matchesAll(old, row) || !givesAll(old, row)) return gainOf(row);
    const shield = narrowed.find(
      (each) => compareText(each.name, row.name) < 0 && mayShareJwts(each, row) && !givesAll(each, row),
    );
    return shield ? gainOf(row, ` that ${shield.name} no longer takes first`) : [];
  });
}
