import type { Route } from "./rows.js";

/** Equal for routes that the same agents fit and that are refused in the same words. Preferences only rank. */
export function signatureOf(route: Route): string {
  const { requirements, principal, caller, pin, excluded, avoided, executor, chain, forTask, restricted } = route;
  const hops = chain?.map(({ group, scope }) => [group, scope]);
  const retried = avoided && true;
  return JSON.stringify([requirements, principal, pin, excluded, executor, hops, forTask, restricted, caller, retried]);
}
