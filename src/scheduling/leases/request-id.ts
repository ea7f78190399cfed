// A Lease call's request id is kept only as a hash of it with its owner and principal. So work is matched to an id by
// making that hash again from the work's own owner and principal.
import type { Route, Terms } from "../../core/fleet/rows/request.js";
import { type Fragment, sql } from "../../store/fragment.js";
import { keyOfRequest } from "./request.js";

export function leaseKeyOf(namespace: string, id: string, { terms, route }: { terms: Terms; route: Route }): string {
  return keyOfRequest("lease", namespace, terms.owner, route.principal, id);
}

/** The condition that a stored lease was asked for with this id. */
export function askedWith(id: string): Fragment {
  const parts = sql`concat_ws(chr(10), 'lease', namespace, terms->>'owner', route->>'principal', ${id}::text)`;
  const key = sql`translate(left(encode(sha256(convert_to(${parts}, 'UTF8')), 'base64'), 22), '+/', '-_')`;
  return sql`request_key is not null and request_key = ${key}`;
}
