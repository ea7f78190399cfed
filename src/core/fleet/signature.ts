import { ROUTE_FIELDS } from "./route-fields.js";
import type { Route } from "./rows/request.js";

const PARTS = Object.values(ROUTE_FIELDS).flatMap(({ signature }) => signature ?? []);

/** Equal for routes that the same agents fit and that are refused in the same words. */
export function signatureOf(route: Route): string {
  return JSON.stringify(PARTS.map((part) => part(route)));
}
